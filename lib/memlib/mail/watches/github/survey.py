"""One look at a target: conditional reading, and telling what is new since the last look."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterator
from typing import Any

from memlib.base.paths import Environment
from memlib.base.record import Json, Record
from memlib.mail.watches.github import gh
from memlib.mail.watches.github.targets import Target

PAGE_SIZE = 100
MOST_PAGES = 100


class Happening(Record):
    """Pointers and machine status only: nothing here is prose that someone wrote on GitHub."""

    type: str
    key: str  # the same whenever a poll is repeated from one state
    summary: str
    url: str
    status: str


def label(name: object) -> str:
    """A name that others chose, such as a check's, as one short token that cannot pass for a message."""
    return "-".join(re.findall(r"[\w.]+", str(name or "")))[:40].rstrip("-") or "unknown"


def digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]


class Survey:
    """Builds the next state without touching the last, so that a poll which fails half-way loses nothing."""

    def __init__(self, target: Target, state: Json | None, env: Environment) -> None:
        state = state or {}
        self.target, self.env = target, env
        self.events: list[Happening] = []
        self.values: Json = dict(state.get("values", {}))
        self._seen: set[str] = set(state.get("seen", ()))
        self._earlier_replies: Json = state.get("replies", {})
        self._replies: Json = {}

    def state(self) -> Json:
        return {"values": self.values, "seen": sorted(self._seen), "replies": self._replies}

    def read(self, path: str, keep: Callable[[Any], Any]) -> Any:
        """What `keep` takes from the reply. Only that is stored, to stand in for a 304."""
        return self._fetch(path, keep)[0]

    def pages(self, path: str, keep: Callable[[Json], Json], inside: str = "") -> Iterator[list[Json]]:
        for number in range(1, MOST_PAGES + 1):
            items, reply = self._fetch(
                f"{path}{'&' if '?' in path else '?'}per_page={PAGE_SIZE}&page={number}",
                lambda body: [keep(item) for item in (body[inside] if inside else body)],
            )
            yield items
            # A full page stays unchanged when a new one starts after it.
            more = (
                len(items) == PAGE_SIZE
                if reply.status == 304
                else 'rel="next"' in reply.headers.get("link", "")
            )
            if not more:
                return
        raise too_long()

    def items(self, path: str, keep: Callable[[Json], Json], inside: str = "") -> list[Json]:
        return [item for page in self.pages(path, keep, inside) for item in page]

    def report(self, type_: str, identity: object, summary: str, url: str, status: str) -> None:
        """An event, unless it has been reported."""
        key = f"{type_}:{identity}:{status}"
        if key not in self._seen:
            self._seen.add(key)
            self.events.append(Happening(type=type_, key=key, summary=summary, url=url, status=status))

    def change(self, name: str, value: str, first: str | None = None) -> str | None:
        """An identity for the change if `value` is new. It counts turns, since a value may come back."""
        earlier, turns = self.values.get(name, (first or value, 0))
        changed = earlier != value
        self.values[name] = [value, turns + changed]
        return f"{name}:{turns}:{value}" if changed else None

    def _fetch(self, path: str, keep: Callable[[Any], Any]) -> tuple[Any, gh.Reply]:
        etag, kept = self._earlier_replies.get(path, (None, None))
        reply = gh.get(self.env, self.target.host, path, etag)
        if reply.status != 304:
            etag, kept = reply.headers.get("etag"), keep(reply.body)
        self._replies[path] = [etag, kept]
        return kept, reply


def too_long() -> gh.Backoff:
    return gh.Backoff(
        None, f"a list on GitHub has more than {MOST_PAGES * PAGE_SIZE:,} entries, too many to watch"
    )
