"""Whether a row has anything to do with the query. A ranking says only which rows are better than others."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from memlib.recall.hits import Request
from memlib.search.fusion import Signal
from memlib.search.lexical import Lexical
from memlib.search.query import MAX_TERMS, Query
from memlib.search.words import TYPO_WEIGHT, TermMatch

# With these a question asks about the past. They do not say what it is about.
ASKING_WORDS = frozenset(
    """agree agreed decide decided decision decisions discuss discussed happen happened happens mentioned
    said say talked tell told""".split()
)
IMAGINED_ROWS = 100  # among very few rows, a word that one of them has would pass for a common one
TELLING_WORDS = 5  # no row has all of a long query's words, so this many of the rarest count as all
PASSING_MENTION = 0.5  # a word of less strength is lost in a long text, and counts in proportion
LONE_WORD = 0.8  # any long text has some one word of a query by chance

SURE_COVERAGE = 0.6  # whatever the model thinks
SURPRISE_OF_COVERAGE = 4.0  # what having all the words is worth, in standard deviations of meaning
MIN_SURPRISE = 2.0
FULL_RANGE = 12.0  # the surprise of the very same text under MiniLM. A model with less room has lower bars


class Bar(NamedTuple):
    coverage: float  # for a row that has no vector
    chance: float  # the share that it needs of the likeness which the closest unrelated row would have


USUAL = Bar(0.3, 1.0)
SAVED = Bar(0.17, 0.75)  # someone chose to keep memories and facts, so to miss one costs more
UNASKED_CODE = Bar(0.45, 1.0)  # code has nearly every word somewhere


def without_asking_words(query: Query) -> Query:
    topic = [term for term in query.terms if term.text not in ASKING_WORDS]
    return query._replace(terms=topic or query.terms)


def coverage(request: Request, lexical: Lexical, ignored: Collection[str] = ()) -> Signal:
    """How much of what the query is about each row has, up to 1. Rare words count for more."""
    matches, size = lexical.words.terms, lexical.words.size + IMAGINED_ROWS
    if not request.by_words_only:
        ignored = ASKING_WORDS.union(ignored)
    matches = [match for match in matches if match.term.text not in ignored] or matches
    worths = [_worth(match, size) for match in matches]
    whole = sum(sorted(worths, reverse=True)[:TELLING_WORDS])
    shares: dict[int, list[float]] = defaultdict(list)  # of each word that a row has
    guesses: Counter[int] = Counter()
    for match, worth in zip(matches, worths, strict=True):
        if _is_guess(match):
            guesses.update(match.strengths.keys())
        else:
            for row, strength in match.strengths.items():
                shares[row].append(worth / whole * min(strength / PASSING_MENTION, 1))
    covered = {row: min(sum(each), 1) * (LONE_WORD if len(each) == 1 else 1) for row, each in shares.items()}
    # In a sentence, an unknown word is more often right than a slip, so a guess needs all the others beside it.
    is_sentence = len(request.query.text.split()) > len(matches)
    for row in {*shares, *guesses}:
        if len(shares[row]) + guesses[row] == len(matches) and (shares[row] or not is_sentence):
            covered[row] = max(covered.get(row, 0), SURE_COVERAGE)
    return covered


def _is_guess(match: TermMatch) -> bool:
    """At the word that a typo was meant to be."""
    return match.term.weight == TYPO_WEIGHT


def _worth(match: TermMatch, size: int) -> float:
    weight, frequency = (1, 0) if _is_guess(match) else (match.term.weight, match.frequency)
    return weight * math.log((size + 1) / (frequency + 0.5))


def related_rows(
    request: Request, lexical: Lexical, covered: Signal, surprise: Signal, bar: Bar = USUAL
) -> set[int]:
    """`surprise` is how much closer in meaning than unrelated text a row is, for those that have a vector."""
    if request.by_words_only:  # one of the words that were typed is enough
        return {*lexical.exact, *lexical.share.keys() & covered.keys()}
    # The closest of so many unrelated texts comes this close by chance.
    by_chance = math.sqrt(2 * math.log(lexical.words.size or 1))
    least = max(bar.chance * by_chance, MIN_SURPRISE)
    if request.embedder:
        least *= min(request.embedder.calibration.surprise(1) / FULL_RANGE, 1)
    related = {
        row for row, share in covered.items() if share >= (SURE_COVERAGE if row in surprise else bar.coverage)
    }
    related.update(
        row for row in surprise if surprise[row] + SURPRISE_OF_COVERAGE * covered.get(row, 0) >= least
    )
    # A pasted text is about many things, so no row can have much of it.
    if request.is_lenient or len(request.query.terms) >= MAX_TERMS:
        related.update(covered)
    return related | lexical.exact.keys()
