"""The pairs of memories that say the same thing, or seem to disagree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memlib.base import times
from memlib.base.record import Record
from memlib.embed.embedder import Embedder, optional_embedder
from memlib.memories.rows import Row, active_rows
from memlib.memories.table import FEED
from memlib.store.workspace import Workspace
from memlib.upkeep.pairs import verdicts
from memlib.upkeep.pairs.comparison import Text, compare, have_one_subject, words_of

MAX_COMPARED = 1_000  # pairs in one scope, the closest first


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
        [row for scope in set(scopes) for row in active_rows(workspace, scope) if row.is_in_force(now)],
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
    from memlib.upkeep.pairs import nearness

    texts = [Text(row.text, words_of(row.text)) for row in rows]
    vectors = nearness.meanings(embedder, [row.text_key for row in rows]) if embedder else None
    judged, compared = verdicts.judged(workspace.db), 0
    for earlier, later in nearness.near_pairs([text.words for text in texts], vectors):
        first, second = rows[earlier], rows[later]
        never_together = first.branch and second.branch and first.branch != second.branch
        if never_together or frozenset((first.revision, second.revision)) in judged:
            continue
        meaning = None if vectors is None else float(vectors[earlier] @ vectors[later]) or None
        if not have_one_subject(texts[earlier], texts[later], meaning):
            continue
        if (compared := compared + 1) > MAX_COMPARED:
            workspace.warn(
                f"many memories are alike, so only the closest {MAX_COMPARED:,} pairs were compared"
            )
            return
        if likeness := compare(texts[earlier], texts[later], meaning):
            kind = "contradiction" if likeness.difference else "duplicate"
            yield Pair(first=first.id, second=second.id, kind=kind, **likeness._asdict())
