"""The pairs of memories that say the same thing, or seem to disagree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memlib.base import times
from memlib.base.record import Record
from memlib.embed.embedder import Embedder, optional_embedder
from memlib.memories.rows import Row, active_rows
from memlib.memories.table import FEED
from memlib.store.workspace import Workspace
from memlib.upkeep import verdicts
from memlib.upkeep.comparing import Text, compare, words_of

# The cosines from which a pair is worth comparing. Some models put a statement far from its negation.
NEAR_IN_MEANING = 0.75
NEAR_IN_WORDS = 0.5
MAX_PAIRS = 1_000  # in one scope


class Pair(Record):
    first: str  # the id of the one that was saved earlier
    second: str
    kind: str  # duplicate or contradiction
    similarity: float
    difference: str | None = None  # of a contradiction: negation, number, antonym, order, name or word


def similar_pairs(workspace: Workspace, scopes: Sequence[str]) -> list[Pair]:
    """Among the memories in force, each pair within one scope and without a verdict. The closest come first."""
    now = times.now()
    return pairs_among(
        workspace,
        [row for scope in set(scopes) for row in active_rows(workspace.db, scope) if row.is_in_force(now)],
    )


def pairs_among(workspace: Workspace, rows: Sequence[Row]) -> list[Pair]:
    by_scope: dict[str, list[Row]] = {}
    for row in rows:
        by_scope.setdefault(row.scope, []).append(row)
    if not (groups := [group for _, group in sorted(by_scope.items()) if len(group) > 1]):
        return []
    with optional_embedder(workspace, download=False) as embedder:
        if embedder:
            embedder.catch_up(FEED)
        pairs = [pair for group in groups for pair in _in_one_scope(workspace, group, embedder)]
    return sorted(pairs, key=lambda pair: -pair.similarity)


def _in_one_scope(workspace: Workspace, rows: list[Row], embedder: Embedder | None) -> Iterator[Pair]:
    from memlib.upkeep import nearness

    texts = [Text(row.text, words_of(row.text)) for row in rows]
    near = nearness.near_in_words([text.words for text in texts], NEAR_IN_WORDS)
    vectors = nearness.meanings(embedder, [row.text_key for row in rows]) if embedder else None
    if vectors is not None:
        for places, cosine in nearness.near_in_meaning(vectors, NEAR_IN_MEANING).items():
            near[places] = max(cosine, near.get(places, 0))
    judged, found = verdicts.judged(workspace.db), 0
    for earlier, later in sorted(near, key=near.__getitem__, reverse=True):
        first, second = rows[earlier], rows[later]
        never_together = first.branch and second.branch and first.branch != second.branch
        if never_together or frozenset((first.revision, second.revision)) in judged:
            continue
        meaning = None if vectors is None else float(vectors[earlier] @ vectors[later]) or None
        if not (likeness := compare(texts[earlier], texts[later], meaning)):
            continue
        if (found := found + 1) > MAX_PAIRS:
            workspace.warn(
                f"only the closest {MAX_PAIRS:,} pairs of a scope are given; mend those to see more"
            )
            return
        kind = "contradiction" if likeness.difference else "duplicate"
        yield Pair(first=first.id, second=second.id, kind=kind, **likeness._asdict())
