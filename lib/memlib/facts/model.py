"""What a fact is."""

from __future__ import annotations

from memlib.base.record import Record
from memlib.memories.model import Source

DIRECTIONS = ("out", "in", "both")
# The end of a fact that was a mistake. The earlier end wins a merge, so no copy of the fact can bring it back.
REMOVED = "0001-01-02T00:00:00Z"


class Fact(Record):
    id: str
    scope: str
    subject: str
    predicate: str
    object: str
    valid_from: str
    valid_to: str | None  # the first moment at which it no longer holds
    created: str
    source: Source


class SavedFact(Fact):
    existing: bool  # it was known already
    replaced: list[Fact]  # the values that it ended


def statement(fact: Fact) -> str:
    return f"{fact.subject} {fact.predicate} {fact.object}"


def period(fact: Fact) -> str:
    if fact.valid_to == REMOVED:
        return "removed as a mistake"
    if fact.valid_to:
        return f"{_day(fact.valid_from)} to {_day(fact.valid_to)}"
    return f"from {_day(fact.valid_from)}"


def _day(moment: str) -> str:
    """The local day, as that is how it was typed."""
    import time
    from datetime import datetime

    year, month, day, *_ = time.localtime(datetime.fromisoformat(moment).timestamp())
    return f"{year:04}-{month:02}-{day:02}"
