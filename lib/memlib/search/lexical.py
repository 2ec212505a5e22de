"""All the evidence that needs no model: words, typos, substrings and regular expressions."""

from __future__ import annotations

from typing import NamedTuple

from memlib.search import literal
from memlib.search.corpus import Corpus
from memlib.search.query import Query
from memlib.search.words import WordMatches, match_words

MIN_FRAGMENT_LENGTH = 3
MAX_FRAGMENTS = 3
FRAGMENT_STRENGTH = 0.7  # of a word found only inside a longer one
STRICT_SHARE_OF_BEST = 0.4  # `search` leaves out rows that match far less of the query than the best does
MAX_EXACT_LENGTH = 200
MAX_SCANNED_WORDS = 4


class Lexical(NamedTuple):
    words: WordMatches
    share: dict[int, float]  # of the score that a row with every word would have
    exact: dict[int, float]  # 1 for each row that holds the whole query

    def words_in(self, row: int) -> list[str]:
        return self.words.words_in(row)


def match_lexically(
    corpus: Corpus, query: Query, depth: int, *, strict: bool, regex: str | None = None, typos: bool = True
) -> Lexical:
    """A `strict` search scans for substrings as well, and drops weak matches."""
    if regex is not None:
        return Lexical(
            WordMatches([], {}, 0), {}, dict.fromkeys(literal.rows_matching(corpus, regex, depth), 1.0)
        )
    typo_length = 4 if strict else 5
    words = match_words(corpus, query, typo_length=typo_length if typos else None)
    if strict and 1 < len(query.terms) <= MAX_SCANNED_WORDS:
        _add_fragments(corpus, words, depth)
    attainable = words.attainable
    share = {row: score / attainable for row, score in words.scores.items()}
    # The inner words of a longer phrase are whole, so the index has found its rows already.
    scan = not query.terms or (strict and len(query.text.split()) <= MAX_SCANNED_WORDS)
    exact = dict.fromkeys(_exact_rows(corpus, query, share, depth, scan=scan), 1.0)
    if strict and share:
        floor = STRICT_SHARE_OF_BEST * max(share.values())
        share = {row: value for row, value in share.items() if value >= floor or row in exact}
    return Lexical(words, share, exact)


def _exact_rows(
    corpus: Corpus, query: Query, share: dict[int, float], depth: int, *, scan: bool
) -> list[int]:
    if not 0 < len(query.text) <= MAX_EXACT_LENGTH:
        return []
    candidates = sorted(share, key=share.__getitem__, reverse=True)[: depth * 2]
    found = literal.which_contain(corpus, query.text, candidates)
    if scan and len(found) < depth:
        found += literal.rows_containing(corpus, query.text, depth)
    return found


def _add_fragments(corpus: Corpus, words: WordMatches, depth: int) -> None:
    unknown = [each for each in words.terms if not each.frequency and not each.term.is_name]
    for match in [each for each in unknown if len(each.term.text) >= MIN_FRAGMENT_LENGTH][:MAX_FRAGMENTS]:
        for row in literal.rows_containing(corpus, match.term.text, depth):
            match.strengths[row] = FRAGMENT_STRENGTH
            words.scores[row] = (
                words.scores.get(row, 0.0) + match.term.weight * match.rarity * FRAGMENT_STRENGTH
            )
