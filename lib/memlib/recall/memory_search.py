"""Ranking memories.

Each signal is on a scale of its own rather than standardised over the candidates. Memories are few and
short, so that among them one stray shared word would otherwise outrank a true paraphrase.
"""

from __future__ import annotations

from memlib.memories import reads
from memlib.memories.filters import Filters, memory_corpus
from memlib.recall.hits import Hit, MemoryHit, Request, hit_fields
from memlib.recall.relatedness import SAVED, coverage, related_rows
from memlib.search.corpus import Corpus
from memlib.search.fusion import Ranked, Signal, best, fuse
from memlib.search.lexical import Lexical, match_lexically
from memlib.store.workspace import Workspace

WEIGHTS = {
    "words": 1.0,  # the share of the query's words that the memory has, rare words counting for more
    "meaning": 0.25,  # for each standard deviation by which it is closer than unrelated text
    "exact": 0.5,  # it holds the query to the letter
}
CANDIDATES = 50
SURPRISE_OF_ALL_WORDS = 6.0  # stands in for meaning until a memory has its vector


def rank_short_texts(corpus: Corpus, request: Request) -> tuple[list[Ranked], Lexical]:
    depth = max(CANDIDATES, request.limit)
    lexical = match_lexically(corpus, request.query, depth, strict=request.by_words_only, regex=request.regex)
    signals: dict[str, Signal] = {"words": lexical.share, "exact": lexical.exact}
    rows = {*best(lexical.share, depth), *lexical.exact}
    surprise: dict[int, float] = {}
    if request.embedder:
        surprise = _surprise(corpus, request, rows)
        guessed = {row: SURPRISE_OF_ALL_WORDS * min(lexical.share.get(row, 1), 1) for row in rows}
        signals["meaning"] = guessed | surprise
    related = related_rows(request, lexical, coverage(request, lexical), surprise, SAVED)
    return fuse(related & (rows | surprise.keys()), signals, WEIGHTS, request.limit), lexical


def search_memories(workspace: Workspace, filters: Filters, request: Request) -> list[Hit]:
    ranked, lexical = rank_short_texts(memory_corpus(workspace, filters), request)
    memories = reads.by_rows(workspace, [each.row for each in ranked])
    return [
        MemoryHit(**memories[each.row].fields(), **hit_fields("memory", each, lexical.words_in(each.row)))
        for each in ranked
        if each.row in memories
    ]


def _surprise(corpus: Corpus, request: Request, rows: set[int]) -> dict[int, float]:
    from memlib.search.meaning import Meaning

    assert request.embedder is not None
    assert request.vector is not None
    meaning = Meaning(corpus, request.embedder, request.vector)
    cosines = meaning.nearest(max(CANDIDATES, request.limit)) | meaning.of(rows)
    return {row: request.embedder.calibration.surprise(cosine) for row, cosine in cosines.items()}
