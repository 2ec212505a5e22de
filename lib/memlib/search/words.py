"""Finding rows by their words, with BM25.

Terms are looked up one at a time, the rarest first. Once enough rows are in hand, commoner terms only add
to the scores of those, which keeps a search of a large store about as quick as one of a small store.
"""

from __future__ import annotations

import heapq
import math
from typing import NamedTuple

from memlib.search.corpus import Corpus
from memlib.search.query import STOP_WORDS, Query, Term, one_edit_away
from memlib.search.terms import ANY_STEMS
from memlib.store.connection import as_list

MIN_ROW_BUDGET = 2_000
ROW_BUDGET_SHARE = 0.03
RESCORED_ROWS = 500
TYPO_WEIGHT = 0.6
MAX_TYPOS = 3
ENOUGH_KNOWN_WORDS = 4  # with this many to go by, guessing at the others is not worth its time
TYPO_LENGTHS = range(4, 25)
_FTS5_MIN_IDF = 1e-6  # what bm25() gives a term that is in most rows


class TermMatch(NamedTuple):
    term: Term
    frequency: int  # how many rows of the whole table have it
    rarity: float  # its inverse document frequency
    strengths: dict[int, float]  # by row: about 1 for one mention in a text of usual length


class WordMatches(NamedTuple):
    terms: list[TermMatch]
    scores: dict[int, float]
    size: int  # of the whole table

    @property
    def attainable(self) -> float:
        """The score of a row of usual length that has each term once."""
        return sum(match.term.weight * match.rarity for match in self.terms)

    def words_in(self, row: int) -> list[str]:
        return [match.term.text for match in self.terms if row in match.strengths]


def match_words(corpus: Corpus, query: Query, *, typo_length: int | None = None) -> WordMatches:
    """BM25 scores by row. An unknown word of at least `typo_length` letters is taken for a typo."""
    size = corpus.db.value(f"SELECT count(*) FROM {corpus.fts}_docsize")
    counted = [(_frequency(corpus, term.expression), term) for term in _with_stems(corpus, query.terms)]
    if typo_length and sum(frequency > 0 for frequency, _ in counted) < ENOUGH_KNOWN_WORDS:
        counted = _with_typos_mended(corpus, counted, typo_length)
    counted.sort(key=lambda pair: pair[0])
    budget = max(MIN_ROW_BUDGET, int(size * ROW_BUDGET_SHARE))
    matches, spent = [], 0
    scores: dict[int, float] = {}
    for index, (frequency, term) in enumerate(counted):
        if not frequency:
            rows = []
        elif spent + frequency <= budget:
            rows = _rows_with(corpus, term, budget)
        elif len(scores) >= RESCORED_ROWS // 10:
            rows = _rescore(corpus, term, heapq.nlargest(RESCORED_ROWS, scores, key=scores.__getitem__))
        else:  # only common terms are left: take the newest rows, and those that have all of the terms
            rows = _rows_with(corpus, term, budget)
            if len(rows) == budget:
                rows += _rescore(
                    corpus, term, [*scores, *_rows_with_all(corpus, [t for _, t in counted[index:]])]
                )
        spent += len(rows)
        # BM25's odds, with its usual half counts, as FTS5 works them out.
        odds = (size - frequency + 0.5) / (frequency + 0.5)
        built_in = math.log(odds) if odds > 1 else _FTS5_MIN_IDF
        strengths = {row: bm25 / built_in for row, bm25 in rows}
        if term.stems:  # bm25() adds up the word and its stems, though they are one mention
            strengths = {row: min(strength, 1.0) for row, strength in strengths.items()}
        match = TermMatch(term, frequency, math.log1p(max(odds, 0)), strengths)
        matches.append(match)
        for row, strength in match.strengths.items():
            scores[row] = scores.get(row, 0.0) + term.weight * match.rarity * strength
    return WordMatches(matches, scores, size)


def _with_stems(corpus: Corpus, terms: list[Term]) -> list[Term]:
    """An index that has only English costs one look-up, and no stemmer is loaded."""
    if not _indexed(corpus, [ANY_STEMS]):
        return terms
    from memlib.search.languages import LANGUAGES
    from memlib.search.stems import language_term, query_stems

    named = _indexed(corpus, [language_term(code) for code in LANGUAGES])
    codes = [code for code in LANGUAGES if language_term(code) in named]
    return [
        term
        if term.is_name or term.prefix
        else term._replace(stems=_indexed(corpus, query_stems(term.spelling or term.text, codes)))
        for term in terms
    ]


def _indexed(corpus: Corpus, words: list[str]) -> tuple[str, ...]:
    fts = corpus.fts
    sql = f"SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM {fts} WHERE {fts} MATCH '\"' || value || '\"')"
    return tuple(corpus.db.column(sql, (as_list(words),)))


def _frequency(corpus: Corpus, expression: str) -> int:
    return int(
        corpus.db.value(f"SELECT count(*) FROM {corpus.fts} WHERE {corpus.fts} MATCH ?", (expression,))
    )


def _matching(corpus: Corpus, columns: str, expression: str, limit: int) -> list[tuple[int, float]]:
    fts = corpus.fts
    return corpus.db.rows(
        f"SELECT {columns} FROM {fts} CROSS JOIN {corpus.table} t ON t.n = {fts}.rowid"
        f" WHERE {fts} MATCH :expression AND {fts}.rowid BETWEEN :first AND :last AND {corpus.condition}"
        f" ORDER BY {fts}.rowid DESC LIMIT {limit}",
        corpus.bindings | {"expression": expression, "first": corpus.span[0], "last": corpus.span[1]},
    )


def _rows_with(corpus: Corpus, term: Term, limit: int) -> list[tuple[int, float]]:
    return _matching(corpus, f"t.n, -bm25({corpus.fts})", term.expression, limit)


def _rows_with_all(corpus: Corpus, terms: list[Term]) -> list[int]:
    return [
        row
        for row, _ in _matching(corpus, "t.n, 0", " AND ".join(t.expression for t in terms), RESCORED_ROWS)
    ]


def _rescore(corpus: Corpus, term: Term, rows: list[int]) -> list[tuple[int, float]]:
    # The + keeps this one pass over the term; by row id, FTS5 would count the term's rows again for each.
    fts = corpus.fts
    return corpus.db.rows(
        f"SELECT rowid, -bm25({fts}) FROM {fts} WHERE {fts} MATCH ? AND +rowid IN (SELECT value FROM json_each(?))",
        (term.expression, as_list(rows)),
    )


def _with_typos_mended(
    corpus: Corpus, counted: list[tuple[int, Term]], shortest: int
) -> list[tuple[int, Term]]:
    mended, tries = [], 0
    for frequency, term in counted:
        word = term.text
        plausible = word.isascii() and word.isalpha() and len(word) in TYPO_LENGTHS and len(word) >= shortest
        if not frequency and plausible and term.weight == 1 and tries < MAX_TYPOS:
            tries += 1
            if nearest := _commonest(
                corpus, [near for near in one_edit_away(word) if near not in STOP_WORDS]
            ):
                mended.append((nearest[0], Term(nearest[1], TYPO_WEIGHT)))
                continue
        mended.append((frequency, term))
    return mended


def _commonest(corpus: Corpus, spellings: list[str]) -> tuple[int, str] | None:
    fts = corpus.fts
    rows = corpus.db.rows(
        f"SELECT (SELECT count(*) FROM {fts} WHERE {fts} MATCH '\"' || value || '\"') AS frequency, value"
        " FROM json_each(?) ORDER BY frequency DESC, length(value) LIMIT 1",
        (as_list(spellings),),
    )
    return rows[0] if rows and rows[0][0] else None
