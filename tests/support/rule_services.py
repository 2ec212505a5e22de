"""Notion and Asana on loopback, with their documented paging, replies and errors."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "dummy-token"
DATABASE, TABLE, PROJECT = "d" * 32, "12345678-1234-1234-1234-123456789abc", "1200"
LONG_AGO = "2020-01-01T10:00:00.000Z"
HANG, DROP = "hang", "drop"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        services, url = self.server.services, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        arguments = json.loads(sent) if sent else dict(parse_qsl(url.query))
        reply = services.answer(self.command, url.path, arguments, self.headers)
        if reply == HANG:
            services.closing.wait(30)
        elif reply != DROP:
            status, body, *headers = reply
            content = body.encode() if isinstance(body, str) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in [("Content-Length", len(content)), *headers]:
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


def notion_error(status, code, *headers):
    return status, {"object": "error", "status": status, "code": code, "message": code}, *headers


def asana_error(status, message, *headers):
    return status, {"errors": [{"message": message}]}, *headers


class Services:
    def __init__(self):
        self.pages, self.bodies, self.tasks = {}, {}, {}
        self.requests = []
        self.interfere = lambda path, arguments: None  # a reply to give in place of the usual one
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.services = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def put(self, number, title, body, context="Billing", edited=LONG_AGO):
        """The same rule as a page and as a task."""
        key = str(number)
        self.bodies[key] = body
        self.pages[key] = {
            "object": "page",
            "id": key,
            "url": f"{self.url}/page/{key}",
            "in_trash": False,
            "last_edited_time": edited,
            "properties": {
                "Name": {"type": "title", "title": [{"plain_text": title[:2]}, {"plain_text": title[2:]}]},
                "Thoth.Context": {"type": "select", "select": context and {"name": context}},
                "kind": {"type": "rich_text", "rich_text": [{"plain_text": "invariant"}]},
                "Tags": {"type": "multi_select", "multi_select": [{"name": "Money"}]},
            },
        }
        self.tasks[key] = {
            "gid": key,
            "name": title,
            "notes": body,
            "permalink_url": f"{self.url}/page/{key}",
            "tags": [{"name": "Money"}],
            "custom_fields": [
                {"name": "Context", "display_value": context},
                {"name": "Thoth.Kind", "display_value": "invariant"},
            ],
        }

    def delete(self, number):
        del self.pages[str(number)], self.tasks[str(number)]

    def answer(self, method, path, arguments, headers):
        self.requests.append(path)
        if reply := self.interfere(path, arguments):
            return reply
        known = headers["Authorization"] == f"Bearer {TOKEN}"
        if path.startswith("/api/1.0/"):
            return self._asana(path, arguments) if known else asana_error(401, "Not Authorized")
        if not headers["Notion-Version"]:
            return notion_error(400, "missing_version")
        return self._notion(method, path, arguments) if known else notion_error(401, "unauthorized")

    def _notion(self, method, path, arguments):
        match method, *path.split("/")[1:]:
            case "GET", "v1", "databases", database if database == DATABASE:
                return 200, {"object": "database", "data_sources": [{"id": TABLE, "name": "Rules"}]}
            case "POST", "v1", "data_sources", table, "query" if table in (TABLE, TABLE.replace("-", "")):
                pages, cursor = _page(self.pages, arguments.get("start_cursor"), arguments["page_size"])
                return 200, {"results": pages, "has_more": bool(cursor), "next_cursor": cursor}
            case "GET", "v1", "pages", page, "markdown" if page in self.pages:
                return 200, {"markdown": self.bodies[page], "truncated": False, "unknown_block_ids": []}
        return notion_error(404, "object_not_found")

    def _asana(self, path, arguments):
        if path != f"/api/1.0/projects/{PROJECT}/tasks":
            return asana_error(404, "project: Unknown object")
        tasks, offset = _page(self.tasks, arguments.get("offset"), int(arguments["limit"]))
        asked = {"gid", *(field.split(".")[0] for field in arguments["opt_fields"].split(","))}
        data = [{name: value for name, value in task.items() if name in asked} for task in tasks]
        return 200, {"data": data, "next_page": offset and {"offset": offset}}


def _page(records, cursor, size):
    assert 1 <= size <= 100
    start = int(cursor or 0)
    return list(records.values())[start : start + size], str(start + size) if start + size < len(
        records
    ) else None
