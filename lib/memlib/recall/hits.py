"""What a search returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from memlib.base.record import Json, Record
from memlib.facts.model import Fact
from memlib.memories.model import Memory
from memlib.search.fusion import Ranked
from memlib.search.query import Query
from memlib.sessions.model import Turn

if TYPE_CHECKING:
    from memlib.embed.embedder import Embedder
    from memlib.embed.model import Floats


class Hit(Record):
    type: str
    id: str
    score: float
    text: str
    matched: list[str]  # the query's words that it has
    explain: dict[str, float]  # what each signal added to the score


class MemoryHit(Hit, Memory):
    """A hit with all of the memory's fields."""


class TurnHit(Hit, Turn):
    """A hit with all of the turn's fields."""


class FactHit(Hit, Fact):
    """A hit with all of the fact's fields."""


class CodeHit(Hit):
    """A definition, or a passage of a file. Its id is `path:line`."""

    path: str  # relative to the repository
    line: int  # of the definition, though `text` starts with any comment above it
    end_line: int  # of `text`
    symbol: str  # `path::Class.method`, or the path alone outside any definition
    kind: str


class Request(NamedTuple):
    """One search, as each source is asked for it."""

    query: Query
    limit: int
    by_words_only: bool = False  # `search` rather than `ask`
    regex: str | None = None
    embedder: Embedder | None = None
    vector: Floats | None = None


def hit_fields(kind: str, ranked: Ranked, matched: list[str]) -> Json:
    explain = {name: round(part, 4) for name, part in ranked.parts.items()}
    return {"type": kind, "score": round(ranked.score, 4), "matched": matched, "explain": explain}
