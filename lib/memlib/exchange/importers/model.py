"""What a reader finds in another tool's store, and what an import reports."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from memlib.base.errors import MemError, StorageError
from memlib.base.record import Record
from memlib.base.text import one_line, storable
from memlib.hosts.transcripts.types import RawTurn


class Place(NamedTuple):
    """One of the other tool's scopes, with its clues to a repository."""

    name: str
    folders: tuple[str, ...] = ()
    remotes: tuple[str, ...] = ()  # as `canonical_remote` spells them
    fits: Callable[[str, str], bool] | None = None  # given a known repository's folder and remote


EVERYWHERE = Place("user")


class Signal(NamedTuple):
    weight: float
    time: str | None = None


class Note(NamedTuple):
    place: Place
    key: str  # the same on every reading
    name: str  # for the report
    text: str
    kind: str = "fact"
    state: str = "active"
    tags: Sequence[str] = ()
    when: Sequence[str] = ()
    branch: str | None = None
    created: str | None = None
    updated: str | None = None
    session: str | None = None
    signals: Sequence[Signal] = ()
    about: Sequence[str] = ()  # files: absolute, or from the repository's root


class Triple(NamedTuple):
    place: Place
    key: str
    name: str
    parts: tuple[str, str, str]
    valid_from: str
    valid_to: str | None
    created: str


class Conversation(NamedTuple):
    place: Place
    key: str
    name: str
    session: str
    turns: list[RawTurn]


class Pair(NamedTuple):
    """Two notes' keys, and a verdict on them. With none, the first links to the second."""

    first: str
    second: str
    verdict: str | None = None


Item = Note | Triple | Conversation


class LeftBehind(Record):
    reason: str
    items: list[str]
    failed: bool  # they could not be read or saved, as against having no place in mem


class Tally(Record):
    added: int = 0
    updated: int = 0
    existing: int = 0


class StateChange(Record):
    item: str
    before: str  # in mem, or for a new memory in the other tool
    after: str


class MovedIn(Record):
    system: str
    stores: list[str]
    dry_run: bool
    scopes: dict[str, str]  # the other tool's, and what mem calls each
    memories: Tally
    facts: Tally
    conversations: Tally
    left_behind: list[LeftBehind]
    state_changes: Sequence[StateChange] = ()


class Haul:
    """All that was read."""

    def __init__(self) -> None:
        self.stores: dict[str, list[Item]] = {}
        self.items: list[Item] = []  # of the store that is being read
        self.state_changes: list[StateChange] = []
        self.pairs: list[Pair] = []
        self._left: dict[tuple[str, bool], dict[str, None]] = {}

    def begin(self, store: str) -> None:
        self.items = self.stores.setdefault(store, [])

    def leave(self, name: str, reason: str, *, failed: bool = False) -> None:
        self._left.setdefault((storable(reason), failed), {})[one_line(storable(name), 200)] = None

    @contextmanager
    def trying(self, name: str) -> Iterator[None]:
        """One bad item costs only itself."""
        try:
            yield
        except StorageError:
            raise
        except MemError as error:
            self.leave(name, str(error), failed=True)

    def left_behind(self) -> list[LeftBehind]:
        return [
            LeftBehind(reason=reason, items=list(items), failed=failed)
            for (reason, failed), items in sorted(self._left.items(), key=lambda each: not each[0][1])
        ]
