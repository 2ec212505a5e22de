"""Calling Notion's or Asana's API: the token, time-outs and retries."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from memlib.base.errors import InvalidInputError, MemError, NotFoundError
from memlib.base.record import Json
from memlib.base.redaction import MARKER, redact
from memlib.base.text import one_line
from memlib.exchange.domain.model import MAX_ITEMS
from memlib.store.workspace import Workspace

PAUSES = (1, 2, 4, 8)  # seconds before each further try, unless the service names its own
LONGEST_PAUSE = 120
PAGE_SIZE = 100
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class UnavailableError(MemError):
    """The service fails whatever is asked of it, so there is no use in going on."""

    code = "unavailable"


class Service:
    def __init__(self, workspace: Workspace, name: str, headers: dict[str, str] | None = None) -> None:
        self.name, self.warn = name, workspace.warn
        self._setting, self._variable = f"domain.{name.lower()}_url", f"{name.upper()}_TOKEN"
        self._token = os.environ.get(self._variable, "").strip()
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise InvalidInputError(f"there is no token in {self._variable}", f"Export your {name} token.")
        self._client = httpx.Client(
            base_url=self._checked(workspace.config.text(self._setting)),
            headers={"Authorization": f"Bearer {self._token}"} | (headers or {}),
            timeout=max(workspace.config.number("domain.timeout"), 1),
        )

    def _checked(self, address: str) -> httpx.URL:
        try:
            url = httpx.URL(address)
        except httpx.InvalidURL:
            url = httpx.URL()
        local = url.scheme == "http" and url.host in ("localhost", "127.0.0.1", "::1")
        if not (local or (url.scheme == "https" and url.host)):
            raise InvalidInputError(
                f"`{self._setting}` is not an https address", "Plain http is only for this machine."
            )
        return url

    def close(self) -> None:
        self._client.close()

    def call(self, method: str, path: str, **request: Any) -> Any:
        """Redirects are not followed, so the token goes to no other place."""
        pauses = iter(PAUSES)
        while True:
            asked = 0.0
            try:
                response = self._client.request(method, path, **request)
            except httpx.TimeoutException:
                failure: MemError = UnavailableError(
                    f"{self.name} gave no answer in time", "Try again later, or raise `domain.timeout`."
                )
            except httpx.HTTPError as error:
                failure = UnavailableError(
                    f"cannot reach {self.name} ({type(error).__name__})",
                    f"Check the network and `{self._setting}`.",
                )
            else:
                if response.is_success:
                    return response.json()
                failure = self._refusal(response)
                if response.status_code != 429 and not response.is_server_error:
                    raise failure
                asked = _retry_after(response)
            if asked > LONGEST_PAUSE:
                raise UnavailableError(f"{self.name} asks for a pause of {asked:,.0f} seconds", "Sync then.")
            if (pause := next(pauses, None)) is None:
                raise failure
            if asked:
                self.warn(f"{self.name} asked for a pause, so this takes longer")
            time.sleep(asked or pause)

    def _refusal(self, response: httpx.Response) -> MemError:
        try:
            reply = response.json()
            said = str(reply["errors"][0]["message"] if "errors" in reply else reply["message"])
        except MALFORMED:
            said = response.reason_phrase
        said = one_line(redact(said.replace(self._token, MARKER))[0], 200)
        message = f"{self.name} answered {response.status_code} ({said})"
        if response.status_code == 401:
            return UnavailableError(message, f"Check the token in {self._variable}.", code="unauthorized")
        if response.status_code in (403, 404):
            return NotFoundError(message, "Check the id, and that it is shared with the token's owner.")
        if response.status_code == 429:
            return UnavailableError(message, "Try again later.")
        return MemError(message, "Try again later." if response.is_server_error else "", code="service")

    @contextmanager
    def understanding(self) -> Iterator[None]:
        """Turn a reply of another shape into a clear error."""
        try:
            yield
        except MALFORMED:
            raise MemError(
                f"the answer is not in {self.name}'s format", f"Check `{self._setting}`.", code="service"
            ) from None

    def paged(self, fetch: Callable[[str | None], tuple[list[Json], str | None]]) -> Iterator[Json]:
        """All the records that `fetch` gives, from one cursor to the next."""
        cursor, cursors, total = None, set[str](), 0
        while True:
            records, cursor = fetch(cursor)
            if not isinstance(records, list):
                raise TypeError(records)
            if (total := total + max(len(records), 1)) > MAX_ITEMS:
                raise InvalidInputError(f"{self.name} lists over {MAX_ITEMS:,} items", code="too_large")
            yield from records
            if cursor is None:
                return
            if not cursor or cursor in cursors:
                raise ValueError(cursor)
            cursors.add(cursor)


def _retry_after(response: httpx.Response) -> float:
    """Both services give it in seconds."""
    value = response.headers.get("Retry-After", "").strip()
    return float(value) if value.replace(".", "", 1).isdecimal() else 0
