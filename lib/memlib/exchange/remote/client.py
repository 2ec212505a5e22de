"""The requests that a client makes of `mem serve`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import IO, Any

from memlib.base import http
from memlib.base.errors import InvalidInputError, MemError
from memlib.exchange.remote.key import read_key
from memlib.store.workspace import Workspace

_KEPT = "Nothing is lost: the next sync catches up."

_QUOTED_CHARACTERS = 300


class RecordsRefusedError(MemError):
    """A request was too large, or held a bad record."""

    code = "refused"
    changed = 0  # how many of its other records were news


class Server:
    def __init__(self, workspace: Workspace) -> None:
        url = http.parse_url(workspace.config.text("remote.url"))
        if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query or url.fragment:
            raise InvalidInputError(
                "MEM_URL or `remote.url` is not a server's address",
                "Write it like https://mem.example.com or http://127.0.0.1:7411, with no key in it.",
            )
        local = url.host in http.LOCAL_HOSTS
        self.url = str(url).rstrip("/").removesuffix("/mcp")
        self.exposed = url.scheme == "http" and not local
        seconds = max(workspace.config.number("remote.timeout"), 1)
        # A proxy has another loopback.
        self._client = http.Client(f"{self.url}/sync/v1", read_key(workspace), seconds, use_proxy=not local)

    def close(self) -> None:
        self._client.close()

    def receipt(self, client: str) -> Any:
        with self._call("GET", f"receipts/{client}") as response:
            return json.loads(response.read())["cursor"]

    def leave_receipt(self, client: str, cursor: object) -> None:
        with self._call("PUT", f"receipts/{client}", json={"cursor": cursor}) as response:
            response.read()

    def trade_redactions(self, ours: Any) -> Any:
        """Returns the server's, once it has carried out ours. None if its release knows of no such trade."""
        with self._call("POST", "redactions", may_be_unknown=True, json=ours) as response:
            return json.loads(response.read()) if response.status_code == HTTPStatus.OK else None

    def push(self, lines: bytes) -> int:
        """How many records were news to the server."""
        with self._call("POST", "records", content=lines) as response:
            return int(json.loads(response.read())["changed"])

    def pull(self, since: object, into: IO[str], *, sessions: bool) -> tuple[Any, list[str]]:
        """Returns the cursor for next time and what the server could not read. Leaves the file at the first record."""
        with self._call("POST", "changes", json={"since": since, "sessions": sessions}) as response:
            into.writelines(response.iter_text())
            into.seek(0)
            heading = json.loads(into.readline())
            cursor, unread = heading["cursor"], heading.get("refused", [])
            return cursor, [self._client.quoted(each, _QUOTED_CHARACTERS) for each in unread]

    @contextmanager
    def _call(
        self, method: str, path: str, *, may_be_unknown: bool = False, **request: Any
    ) -> Iterator[http.Stream]:
        try:
            with self._client.stream(method, path, **request) as response:
                is_unknown = may_be_unknown and response.status_code == HTTPStatus.NOT_FOUND
                if response.status_code != HTTPStatus.OK and not is_unknown:
                    raise self._refusal(response.status_code, response.read())
                yield response
        except http.NoReplyError as error:
            if error.timed_out:
                message, hint = f"{self.url} gave no answer in time", f"{_KEPT} Or raise `remote.timeout`."
            else:
                message = f"cannot reach {self.url}: {error.detail}"
                hint = f"Check that `mem serve` runs there. {_KEPT}"
            raise MemError(message, hint, code="unavailable") from None
        except (ValueError, LookupError, TypeError, RecursionError):
            raise self._stranger("gave a strange answer") from None

    def _refusal(self, status: int, body: bytes) -> MemError:
        if status == HTTPStatus.UNAUTHORIZED:
            return MemError(f"{self.url} refused the key", "Use the one that the server has.", code="refused")
        try:
            error = json.loads(body)["error"]
            message, hint = (
                self._client.quoted(error[part], _QUOTED_CHARACTERS) for part in ("message", "hint")
            )
            changed = int(json.loads(body).get("changed", 0))
        except http.MALFORMED:
            if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
                return RecordsRefusedError(f"a proxy in front of {self.url} finds the request too large")
            return self._stranger(f"answered with status {status}")
        if status in (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE):
            refusal = RecordsRefusedError(f"{self.url} says: {message}", hint)
            refusal.changed = changed
            return refusal
        return MemError(f"{self.url} says: {message}", hint, code="refused")

    def _stranger(self, what: str) -> MemError:
        return MemError(
            f"{self.url} {what}", "Check that `mem serve` runs at that address.", code="unavailable"
        )
