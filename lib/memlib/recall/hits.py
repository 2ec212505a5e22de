"""What a search returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from memlib.base.record import Json, Record
from memlib.base.text import excerpt, one_line
from memlib.facts.model import Fact
from memlib.memories.model import Memory
from memlib.search.fusion import Ranked
from memlib.search.query import Query
from memlib.sessions.model import Handoff, Turn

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


class HandoffHit(Hit, Handoff):
    """A hit with all of the handoff's fields."""


class CommitHit(Hit):
    """Its id is the commit's hash, and its text the whole message."""

    author: str
    time: str
    files: list[str]  # none for a merge, or for a sweep of very many

    @property
    def short_id(self) -> str:
        from memlib.history.passages import ID_CHARACTERS

        return self.id[:ID_CHARACTERS]

    def gist(self, limit: int) -> str:
        """On one line: the subject, and the part of the rest that has the query's other words."""
        from memlib.history.model import without_trailers

        subject, _, body = self.text.partition("\n")
        subject = one_line(subject, limit // 2 if body else limit)
        others = [word for word in self.matched if word not in subject.lower()]
        rest = excerpt(without_trailers(body), limit - len(subject), others)
        return one_line(f"{subject}: {rest}", limit) if rest else subject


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
    everywhere: bool = False  # no source was named
    is_lenient: bool = False  # one shared word makes a hit, as a language model will judge it
    regex: str | None = None
    embedder: Embedder | None = None
    vector: Floats | None = None


def hit_fields(kind: str, ranked: Ranked, matched: list[str]) -> Json:
    explain = {name: round(part, 4) for name, part in ranked.parts.items()}
    return {"type": kind, "score": round(ranked.score, 4), "matched": matched, "explain": explain}
