"""The near-duplicates of a memory."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlib.base.ids import text_key
from memlib.base.text import one_line
from memlib.memories import reads
from memlib.memories.filters import Filters, memory_corpus
from memlib.memories.model import Memory, Neighbour
from memlib.memories.opposites import ALIKE, are_opposed
from memlib.memories.scopes import visible_scopes
from memlib.search.corpus import Corpus
from memlib.search.query import parse_query
from memlib.search.words import match_words
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.embed.embedder import Embedder

MAX_NEIGHBOURS = 3
CANDIDATES = 8
NEAR_IN_WORDS = 0.6  # the share of two texts' words that both have
NEAR_IN_MEANING = 0.5  # on a scale from unrelated texts (0) to the same text (1)


def near_duplicates(workspace: Workspace, memory: Memory, embedder: Embedder | None) -> list[Neighbour]:
    corpus = memory_corpus(workspace, Filters(list({memory.scope, *visible_scopes(workspace)})))
    by_meaning = _near_in_meaning(corpus, memory, embedder) if embedder else {}
    query = parse_query(memory.text)
    words, scores = {term.text for term in query.terms}, match_words(corpus, query).scores
    candidates = [*by_meaning, *sorted(scores, key=scores.__getitem__, reverse=True)[:CANDIDATES]]
    neighbours = []
    for row, other in reads.by_rows(workspace, candidates).items():
        theirs = {term.text for term in parse_query(other.text).terms}
        shared = len(words & theirs) / max(len(words | theirs), 1)
        near = row in by_meaning or shared >= NEAR_IN_WORDS
        if other.id == memory.id or not (near or shared >= ALIKE):
            continue
        if (opposed := are_opposed(memory.text, other.text)) or near:
            similarity = round(min(max(shared, by_meaning.get(row, 0)), 1), 2)
            neighbours.append(
                Neighbour(id=other.id, text=one_line(other.text, 300), similarity=similarity, opposed=opposed)
            )
    return sorted(neighbours, key=lambda neighbour: -neighbour.similarity)[:MAX_NEIGHBOURS]


def _near_in_meaning(corpus: Corpus, memory: Memory, embedder: Embedder) -> dict[int, float]:
    from memlib.search.meaning import Meaning

    key = text_key(memory.text)
    if (chunks := embedder.vectors.get([key]).get(key)) is None:
        return {}
    notes = embedder.calibration.notes
    unrelated = float((notes @ notes.T).mean())
    by_text = corpus._replace(key_columns=("text_key",))  # what two memories say, whatever their cues
    nearest = Meaning(by_text, embedder, chunks[0]).nearest(CANDIDATES)
    scaled = {row: (cosine - unrelated) / max(1 - unrelated, 1e-6) for row, cosine in nearest.items()}
    return {row: similarity for row, similarity in scaled.items() if similarity >= NEAR_IN_MEANING}
