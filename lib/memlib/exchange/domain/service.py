"""Calling Notion's or Asana's API: the token, time-outs and retries."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from memlib.base import http
from memlib.base.errors import InvalidInputError, MemError, NotFoundError
from memlib.base.record import Json
from memlib.exchange.domain.model import MAX_ITEMS
from memlib.store.workspace import Workspace

PAUSES = (1, 2, 4, 8)  # seconds before each further try, unless the service names its own
LONGEST_PAUSE = 120
PAGE_SIZE = 100


class UnavailableError(MemError):
    """The service fails whatever is asked of it, so there is no use in going on."""

    code = "unavailable"


class Service:
    def __init__(self, workspace: Workspace, name: str, headers: dict[str, str] | None = None) -> None:
        self.name, self.warn = name, workspace.warn
        self._setting, self._variable = f"domain.{name.lower()}_url", f"{name.upper()}_TOKEN"
        token = workspace.env.get(self._variable, "").strip()
        if not (token and http.is_sendable(token)):
            raise InvalidInputError(f"there is no token in {self._variable}", f"Export your {name} token.")
        url = http.parse_url(workspace.config.text(self._setting))
        local = url.scheme == "http" and url.host in http.LOCAL_HOSTS
        if not (local or (url.scheme == "https" and url.host)):
            raise InvalidInputError(
                f"`{self._setting}` is not an https address", "Plain http is only for this machine."
            )
        seconds = max(workspace.config.number("domain.timeout"), 1)
        self._client = http.Client(str(url), token, seconds, headers=headers)

    def close(self) -> None:
        self._client.close()

    def call(self, method: str, path: str, **request: Any) -> Any:
        pauses = iter(PAUSES)
        while True:
            asked = 0.0
            try:
                reply = self._client.call(method, path, **request)
            except http.NoReplyError as error:
                failure = self._unreachable(error)
            else:
                if reply.is_success:
                    return reply.json()
                failure = self._refusal(reply)
                if reply.status != 429 and not reply.is_server_error:
                    raise failure
                asked = reply.retry_after or 0
            if asked > LONGEST_PAUSE:
                raise UnavailableError(f"{self.name} asks for a pause of {asked:,.0f} seconds", "Sync then.")
            if (pause := next(pauses, None)) is None:
                raise failure
            if asked:
                self.warn(f"{self.name} asked for a pause, so this takes longer")
            time.sleep(asked or pause)

    def _unreachable(self, error: http.NoReplyError) -> MemError:
        if error.timed_out:
            return UnavailableError(
                f"{self.name} gave no answer in time", "Try again later, or raise `domain.timeout`."
            )
        return UnavailableError(
            f"cannot reach {self.name} ({error})", f"Check the network and `{self._setting}`."
        )

    def _refusal(self, reply: http.Reply) -> MemError:
        try:
            body = reply.json()
            said = body["errors"][0]["message"] if "errors" in body else body["message"]
        except http.MALFORMED:
            said = reply.reason
        message = f"{self.name} answered {reply.status} ({self._client.quoted(said)})"
        if reply.status == 401:
            return UnavailableError(message, f"Check the token in {self._variable}.", code="unauthorized")
        if reply.status in (403, 404):
            return NotFoundError(message, "Check the id, and that it is shared with the token's owner.")
        if reply.status == 429:
            return UnavailableError(message, "Try again later.")
        return MemError(message, "Try again later." if reply.is_server_error else "", code="service")

    @contextmanager
    def understanding(self) -> Iterator[None]:
        """Turn a reply of another shape into a clear error."""
        try:
            yield
        except http.MALFORMED:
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
