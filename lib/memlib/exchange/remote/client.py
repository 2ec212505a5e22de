"""The requests that a client makes of `mem serve`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import httpx

from memlib.base.errors import InvalidInputError, MemError
from memlib.base.redaction import MARKER
from memlib.base.text import one_line
from memlib.exchange.remote.key import read_key
from memlib.store.workspace import Workspace

_KEPT = "Nothing is lost: the next sync catches up."


def _address(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query or url.fragment:
        raise InvalidInputError(
            "MEM_URL or `remote.url` is not a server's address",
            "Write it like https://mem.example.com or http://127.0.0.1:7411, with no key in it.",
        )
    return url


class Server:
    def __init__(self, workspace: Workspace) -> None:
        address = _address(workspace.config.text("remote.url"))
        local = address.host in ("localhost", "127.0.0.1", "::1")
        self.url = str(address).rstrip("/").removesuffix("/mcp")
        self.exposed = address.scheme == "http" and not local
        self._key = read_key(workspace)
        self._client = httpx.Client(  # it follows no redirect, so the key goes to no other place
            base_url=f"{self.url}/sync/v1",
            headers={"Authorization": f"Bearer {self._key}"},
            timeout=max(workspace.config.number("remote.timeout"), 1),
            trust_env=not local,  # a proxy has another loopback
        )

    def close(self) -> None:
        self._client.close()

    def receipt(self, client: str) -> Any:
        with self._call("GET", f"receipts/{client}") as response:
            return json.loads(response.read())["cursor"]

    def leave_receipt(self, client: str, cursor: object) -> None:
        with self._call("PUT", f"receipts/{client}", json={"cursor": cursor}) as response:
            response.read()

    def push(self, lines: bytes) -> int:
        """How many records were news to the server."""
        with self._call("POST", "records", content=lines) as response:
            return int(json.loads(response.read())["changed"])

    def pull(self, since: object, into: IO[str], *, sessions: bool) -> Any:
        """Returns the cursor for next time, and leaves the file at the first changed record."""
        with self._call("POST", "changes", json={"since": since, "sessions": sessions}) as response:
            into.writelines(response.iter_text())
            into.seek(0)
            return json.loads(into.readline())["cursor"]

    @contextmanager
    def _call(self, method: str, path: str, **request: Any) -> Iterator[httpx.Response]:
        try:
            with self._client.stream(method, path, **request) as response:
                if response.status_code != httpx.codes.OK:
                    raise self._refusal(response)
                yield response
        except httpx.TimeoutException:
            raise MemError(
                f"{self.url} gave no answer in time",
                f"{_KEPT} Or raise `remote.timeout`.",
                code="unavailable",
            ) from None
        except httpx.HTTPError as error:
            raise MemError(
                f"cannot reach {self.url}: {self._quoted(error)}",
                f"Check that `mem serve` runs there. {_KEPT}",
                code="unavailable",
            ) from None
        except (ValueError, LookupError, TypeError, RecursionError):
            raise self._stranger("gave a strange answer") from None

    def _refusal(self, response: httpx.Response) -> MemError:
        status = response.status_code
        if status == httpx.codes.UNAUTHORIZED:
            return MemError(f"{self.url} refused the key", "Use the one that the server has.", code="refused")
        try:
            error = json.loads(response.read())["error"]
            message, hint = self._quoted(error["message"]), self._quoted(error["hint"])
        except (ValueError, LookupError, TypeError):
            return self._stranger(f"answered with status {status}")
        return MemError(f"{self.url} says: {message}", hint, code="refused")

    def _stranger(self, what: str) -> MemError:
        return MemError(
            f"{self.url} {what}", "Check that `mem serve` runs at that address.", code="unavailable"
        )

    def _quoted(self, said: object) -> str:
        return one_line(str(said).replace(self._key, MARKER), 300)
