"""Which passages are worth giving for some code and a request. Usually none is.

A passage's score is its worth, times the sum of two things: how closely it is tied to the code, and how alike its
words and the request's are. Neither is enough alone, unless the prompt names a symbol that the passage is all about.
"""

from __future__ import annotations

import math
from collections import Counter
from typing import NamedTuple

from memlib.history import tokens
from memlib.history.passages import History, Passage
from memlib.history.ties import FEW_PASSAGES, MAX_CANDIDATES, MODULE_TIE, Tie, Ties

LEAST_SCORE = 0.7
LIKENESS_WEIGHT = 3.5
RIVALS_POWER = 0.25  # how fast a tie weakens as more passages have one to the same code
MAX_PICKS = 20

CHANCE_LIKENESS = 0.05  # what any two texts about one project have
CLEAR_LIKENESS = 0.1  # beyond chance
LATER_LIKENESS = 0.15  # from which an amendment is taken to be of this decision
TELLING_WORDS = 5  # fewer in common may be chance
DETAILED_WORDS = 15  # a request with so many shows what matters now
KNOWN = 0.7  # with this share of a passage's words in the request, it says nothing new
SAME_POINT = 0.55  # the share of the shorter one's words that the other has
PRIOR_PASSAGES = 50  # so that a word is not called common in a history of a few passages


class Pick(NamedTuple):
    passage: Passage
    tie: Tie
    score: float
    words: set[str]


def is_same_point(words: set[str], others: set[str]) -> bool:
    return len(words & others) >= max(SAME_POINT * min(len(words), len(others)), 1)


class _Likeness:
    """A cosine between sets of words, in which rare words count for more."""

    def __init__(self, history: History, words: set[str]) -> None:
        total = (history.index.value("SELECT max(n) FROM passages") or 0) + PRIOR_PASSAGES
        counts = history.counts_of(words)
        self._rarity = {word: math.log(total / counts.get(word, 1)) for word in words}

    def of(self, words: set[str]) -> float:
        if not (shared := words & self._rarity.keys()):
            return 0
        share = sum(self._rarity[word] for word in shared) / sum(self._rarity.values())
        # One shared word makes a short request seem alike, and says little.
        return (
            share
            * math.sqrt(len(self._rarity) / len(words))
            * min(1, (len(shared) - 1) / (TELLING_WORDS - 1))
        )


def best_picks(ties: Ties, request: set[str]) -> list[Pick]:
    likeness, picks = _Likeness(ties.history, request if ties.found else set()), []
    rivals = Counter(tie.name for tie in ties.found.values() if tie.strength > MODULE_TIE)
    for row, tie in ties.found.items():
        passage, words = ties.passages[row], ties.words_of(row)
        alike = max(likeness.of(words) - CHANCE_LIKENESS, 0)
        is_asked_about = tie.name in ties.asked_about
        is_in_passing = tie.path in ties.large_files and not is_asked_about and len(request) > TELLING_WORDS
        # Where much has been said of some code, being about it says little, unless that is all that was asked.
        is_crowded = rivals[tie.name] > FEW_PASSAGES and (
            len(request) >= DETAILED_WORDS or not is_asked_about
        )
        if (is_in_passing or is_crowded) and alike < CLEAR_LIKENESS:
            continue
        closeness = tie.strength
        if is_crowded:
            closeness *= (FEW_PASSAGES / rivals[tie.name]) ** RIVALS_POWER
        score = math.sqrt(passage.worth) * (closeness + LIKENESS_WEIGHT * alike)
        if score >= LEAST_SCORE and len(words & request) < KNOWN * len(words):
            picks.append(Pick(passage, tie, score, words))
    picks = sorted(picks, key=lambda pick: -pick.score)[:MAX_PICKS]

    def standing(pick: Pick) -> tuple[float, tuple[str, int]]:
        """A later word ranks above whatever it overrules."""
        overruled = [other.score for other in picks if _overrules(ties, pick, other)]
        return max([pick.score, *overruled]), pick.passage.order

    return sorted(picks, key=standing, reverse=True)


def _overrules(ties: Ties, later: Pick, earlier: Pick) -> bool:
    if later.passage.order <= earlier.passage.order or later.tie.path != earlier.tie.path:
        return False
    touches = ties.touches_of(later.tie.path)
    new, old = touches.get(later.passage.row), touches.get(earlier.passage.row)
    return bool(new and old and new.removed & old.added) or is_same_point(later.words, earlier.words)


def later_word(ties: Ties, pick: Pick) -> Pick | None:
    """A later conversation that takes up the same point. People amend a rule without naming its code again."""
    rows = ties.load(ties.history.rows_with([tokens.AMENDS], MAX_CANDIDATES))
    likeness = _Likeness(ties.history, pick.words if rows else set())
    tie, alike = pick.tie._replace(how="takes up an earlier decision on"), []
    for row in rows:
        passage, words = ties.passages[row], ties.words_of(row)
        is_about_other_code = passage.files and row not in ties.touches_of(tie.path)
        if (
            passage.time > pick.passage.time
            and not is_about_other_code
            and likeness.of(words) >= LATER_LIKENESS
        ):
            alike.append(Pick(passage, tie, likeness.of(words), words))
    return max(alike, key=lambda each: each.passage.time, default=None)
