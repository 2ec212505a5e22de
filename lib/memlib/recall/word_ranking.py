"""Ranking texts that have no vectors, and may be long: commits' messages and handoffs."""

from __future__ import annotations

from memlib.recall.hits import Request
from memlib.recall.relatedness import coverage, related_rows, without_asking_words
from memlib.search.corpus import Corpus
from memlib.search.fusion import Ranked, fuse
from memlib.search.lexical import Lexical, match_lexically

WEIGHTS = {
    "words": 0.4,  # by BM25, which favours a short text
    "coverage": 0.6,  # which does not hold a full explanation against it
    "exact": 0.5,
}
CANDIDATES = 50


def rank_by_words(corpus: Corpus, request: Request, limit: int) -> tuple[list[Ranked], Lexical]:
    if request.everywhere:  # typos and substrings would make every search pay for a long history
        request = request._replace(by_words_only=False)
    query = request.query if request.by_words_only else without_asking_words(request.query)
    lexical = match_lexically(
        corpus,
        query,
        max(CANDIDATES, limit),
        strict=request.by_words_only,
        regex=request.regex,
        typos=not request.everywhere,
    )
    covered = coverage(request, lexical)
    signals = {"words": lexical.share, "coverage": covered, "exact": lexical.exact}
    return fuse(related_rows(request, lexical, covered, {}), signals, WEIGHTS, limit), lexical
