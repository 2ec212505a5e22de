"""What is known of a stale anchor."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memlib.base.record import Record
from memlib.memories.model import Anchor, Memory

CONTRADICTED, UNCLEAR = "contradicted", "unclear"


class Code(NamedTuple):
    """A symbol's text, or a whole file's."""

    text: str
    line: int = 1


class Particular(Record):
    """Something that the memory states, and that the code no longer has."""

    says: str
    now: str | None  # what took its place, if one thing did

    def __str__(self) -> str:
        return f"says {self.says}; now {self.now or 'gone'}"


class ChangeCommit(Record):
    id: str
    time: str
    author: str
    subject: str


class Request(Record):
    id: str  # of the turn, which `show` opens
    time: str
    text: str


class StaleAnchor(Anchor):
    verdict: str
    particulars: list[Particular]
    diff: str | None  # unified; None if the old code cannot be had, and then `note` says why
    note: str | None = None
    commit: str | None = None  # the latest of `commits`
    commits: list[ChangeCommit]  # that changed it since the memory was confirmed, the latest first
    uncommitted: bool = False  # some of the change is in no commit
    requests: list[Request]  # what the user had asked when an agent made the change
    candidates: Sequence[str] = ()  # what a missing target may have become, the likeliest first


class Judged(Memory):
    """A memory whose stale anchors are `StaleAnchor`s."""

    verdict: str | None  # None if it is not stale
    correction: str | None  # its text, if substitutions put all of it right

    @property
    def stale(self) -> list[StaleAnchor]:
        return [anchor for anchor in self.about if isinstance(anchor, StaleAnchor)]

    @property
    def particulars(self) -> list[Particular]:
        return particulars_of(self.stale)


def particulars_of(anchors: Iterable[StaleAnchor]) -> list[Particular]:
    """What one anchor shows to be gone, another may show to be replaced."""
    found = dict.fromkeys(each for anchor in anchors for each in anchor.particulars)
    replaced = {each.says for each in found if each.now}
    return [each for each in found if each.now or each.says not in replaced]
