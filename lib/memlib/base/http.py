"""The one way to make an HTTP call. httpx is slow to import, so that waits for the first use.

httpx's own errors may quote a URL or a header, so none leaves this module, and what the other side
says is shown only through `Client.quoted`.
"""

from __future__ import annotations

import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from memlib.base.secrets import redact
from memlib.base.text import MARKER, one_line

if TYPE_CHECKING:
    import httpx

    Stream = httpx.Response

LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)  # from reading a reply


class NoReplyError(Exception):
    """Its text is only the kind of failure, such as `ConnectError`."""

    def __init__(self, kind: str, detail: str, *, timed_out: bool) -> None:
        super().__init__(kind)
        self.detail = detail  # safe to show
        self.timed_out = timed_out
        self.was_sent = kind == "ReadTimeout"  # for certain, so the other side may have acted on it


class TooLargeError(Exception):
    pass


class Reply(NamedTuple):
    status: int
    reason: str
    body: bytes
    retry_after: float | None  # seconds

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_server_error(self) -> bool:
        return 500 <= self.status < 600

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")

    def json(self) -> Any:
        return json.loads(self.body)


def parse_url(text: str) -> httpx.URL:
    """As a call would read it. An invalid one has no scheme and no host."""
    import httpx

    try:
        return httpx.URL(text)
    except httpx.InvalidURL:
        return httpx.URL()


def is_sendable(key: str) -> bool:
    return key.isascii() and key.isprintable()


class Client:
    """It follows no redirect, so the key goes to no other place. With no `key_header`, it is a bearer token."""

    def __init__(
        self,
        url: str,
        key: str,
        seconds: float,
        *,
        key_header: str | None = None,
        headers: Mapping[str, str] | None = None,
        use_proxy: bool = True,
    ) -> None:
        import httpx

        self._url, self._key, self._seconds = url.rstrip("/"), key, seconds
        sent = dict(headers or {})
        if key and key_header:
            sent[key_header] = key
        elif key:
            sent["Authorization"] = f"Bearer {key}"
        self._client = httpx.Client(headers=sent, timeout=seconds, trust_env=use_proxy)

    def close(self) -> None:
        self._client.close()

    def quoted(self, said: object, limit: int = 200) -> str:
        """The other side's words on one line, without the key or any other secret."""
        text = str(said).replace(self._key, MARKER) if self._key else str(said)
        return one_line(redact(text)[0], limit)

    @contextmanager
    def stream(self, method: str, path: str, **request: Any) -> Iterator[Stream]:
        import httpx

        try:
            with self._client.stream(method, f"{self._url}/{path.lstrip('/')}", **request) as response:
                yield response
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            timed_out = isinstance(error, httpx.TimeoutException)
            raise NoReplyError(type(error).__name__, self.quoted(error), timed_out=timed_out) from None

    def call(self, method: str, path: str, *, max_bytes: int | None = None, **request: Any) -> Reply:
        """With `max_bytes`, the time limit too is for the whole reply, and not for each piece of it."""
        body, deadline = bytearray(), time.monotonic() + self._seconds
        with self.stream(method, path, **request) as response:
            for piece in response.iter_bytes():
                body += piece
                if max_bytes and time.monotonic() > deadline:
                    raise NoReplyError("ReadTimeout", "the reply trickles", timed_out=True)
                if max_bytes and len(body) > max_bytes:
                    raise TooLargeError
        asked = response.headers.get("retry-after", "").strip()
        retry_after = float(asked) if re.fullmatch(r"\d+(\.\d+)?", asked) else None
        return Reply(response.status_code, response.reason_phrase, bytes(body), retry_after)
