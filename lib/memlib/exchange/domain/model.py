"""What a source of business rules gives, and what a sync reports."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from memlib.base.record import Record

SOURCES = ("file", "notion", "asana")
MAX_ITEMS = 10_000
Value = TypeVar("Value")


class Rule(NamedTuple):
    title: str
    body: str
    context: str  # the area of the business
    kind: str
    tags: list[str]
    uri: str
    when: list[str] | None = None
    about: list[str] | None = None


class Item(NamedTuple):
    """A rule that a source lists. Reading it may be slow, or fail."""

    key: str  # what stays the same while it is edited
    place: str  # its file or page, which is known even when the key cannot be read
    name: str  # for messages
    read: Callable[[], Rule]
    version: str | None = None  # if this is as it was, so is the rule


class Problem(Record):
    item: str
    message: str


class Listing:
    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.items: list[Item] = []
        self.skipped = 0
        self.problems: list[Problem] = []
        self.unreadable: set[str] = set()  # places, whose rules stay as they are
        self.complete = True  # so what it lacks has been deleted

    def reject(self, place: str, name: str, message: str) -> None:
        self.unreadable.add(place)
        self.problems.append(Problem(item=name, message=message))

    def fall_short(self, name: str, message: str) -> None:
        self.complete = False
        self.problems.append(Problem(item=name, message=message))


class DomainSynced(Record):
    origin: str
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    retired: int = 0
    restored: int = 0
    skipped: int = 0  # for want of a context, or of any text
    redacted: int = 0  # saved without a secret that they held
    complete: bool  # if not, nothing was retired
    problems: list[Problem]


class DomainRule(Record):
    id: str  # the memory's
    state: str
    text: str
    origin: str
    uri: str


def field_named(fields: Mapping[str, Value], name: str) -> Value | None:
    """The field `name` in any case. One with a prefix, such as `Mem.Context`, comes first."""
    names = {key.strip().lower(): key for key in fields}
    key = next((names[each] for each in sorted(names) if each.endswith(f".{name}")), names.get(name))
    return None if key is None else fields[key]


def names_of(options: Iterable[Mapping[str, str]] | None) -> list[str]:
    return [option["name"] for option in options or []]
