"""The parts of the Hugging Face hub that a download uses, on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "d32f8c040ea3b516330eeb75b72bcc2d3a780ab7"


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files = {}  # by repository, then name; any other repository answers 403
        self.requests = []
        self.halfway = threading.Event()
        self.go_on = threading.Event()  # cleared, a download stalls halfway
        self.go_on.set()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def publish(self, repository, folder):
        self.files[repository] = {path.name: path.read_bytes() for path in folder.iterdir()}

    def handle_error(self, request, client_address):
        """Tests kill clients in the middle of a download."""


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.requests.append((self.command, path))
        parts = path.removeprefix("/api/models").strip("/").split("/")
        files = self.server.files.get("/".join(parts[:2]))
        if files is None:
            self.reply(403, b"")
        elif parts[2] == "tree":
            listing = [
                {"type": "file", "path": name, "size": len(data), "oid": COMMIT}
                for name, data in files.items()
            ]
            self.reply(200, json.dumps(listing).encode())
        elif "/".join(parts[4:]) in files:
            self.reply(200, files["/".join(parts[4:])])
        else:
            self.reply(404, b"")

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2])
            self.server.halfway.set()
            self.server.go_on.wait(60)
            self.wfile.write(body[len(body) // 2 :])

    def log_message(self, *_):
        pass
