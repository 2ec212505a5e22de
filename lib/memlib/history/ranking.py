"""Which passages are worth giving for some code and a task. Usually none is.

Where the code is all that the task can mean, a passage about it is given if it scores enough: its worth, times the sum
of how closely it is tied to the code and how alike its words and the task's are. Elsewhere most passages about the code
concern some other matter, so one is given only if it is also on the task's topic.
"""

from __future__ import annotations

import math
from collections import Counter
from typing import NamedTuple

from memlib.code.roles import TEST, role_of
from memlib.history import tokens
from memlib.history.model import without_trailers
from memlib.history.passages import REVERT, History, Passage
from memlib.history.tasks import Task
from memlib.history.ties import FEW_PASSAGES, MAX_CANDIDATES, MODULE_TIE, Tie, Ties

LEAST_SCORE = 0.7
LIKENESS_WEIGHT = 3.5
RIVALS_POWER = 0.25  # how fast a tie weakens as more passages have one to the same code
MAX_PICKS = 20
REASON_WORTH = 0.5  # of a single line that says why
BROAD_FILES = 10  # the message of a wider commit is seldom about any one symbol
FEW_SYMBOLS = 2  # a prompt that names more is about none of them as a whole

# For a passage to be on the task's topic.
TOPIC_WORTH = 0.3
TOPIC_TIE = 0.3
TOPIC_HEADLINE = 0.45  # the share of its headline that the task has
NAMED_LIKENESS = 0.17  # if the task's opening names the code
UNNAMED_LIKENESS = 0.27
HEADLINE_DOUBT = 5  # counts as one more rare word, so that a headline of two words proves little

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
        self._history = history
        self._total = (history.index.value("SELECT max(n) FROM passages") or 0) + PRIOR_PASSAGES
        self._rarity = self._rarity_of(words)

    def _rarity_of(self, words: set[str]) -> dict[str, float]:
        counts = self._history.counts_of(words)
        return {word: math.log(self._total / counts.get(word, 1)) for word in words}

    def share_of(self, headline: set[str]) -> float:
        rarity = self._rarity_of(headline)
        shared = sum(rarity[word] for word in headline & self._rarity.keys())
        return shared / (sum(rarity.values()) + HEADLINE_DOUBT)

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


def _is_only_a_label(passage: Passage) -> bool:
    """A subject with no body says what was done, which the code shows too."""
    if not passage.is_commit or passage.kind == REVERT or passage.worth >= REASON_WORTH:
        return False
    return not without_trailers((passage.message or "").partition("\n")[2]).strip()


def _is_the_subject(ties: Ties, tie: Tie, task: Task) -> bool:
    """Whether the task is about this code as a whole, so that any decision on it matters."""
    if task.is_document or role_of(tie.path) == TEST:
        return False
    if tie.path in ties.small_files:
        return True
    if tie.name in ties.asked_about:
        return len(ties.asked_about) <= FEW_SYMBOLS
    return len(task.words) <= TELLING_WORDS and task.names_any(tie.path)


def _is_on_topic(ties: Ties, row: int, task: Task, likeness: _Likeness) -> bool:
    tie = ties.found[row]
    least = NAMED_LIKENESS if task.names_any(tie.name, tie.path) else UNNAMED_LIKENESS
    return (
        ties.passages[row].worth >= TOPIC_WORTH
        and tie.strength >= TOPIC_TIE
        and not ties.is_about_other_code(row, tie.path)
        and likeness.of(ties.words_of(row)) >= least
        and likeness.share_of(ties.headline_of(row)) >= TOPIC_HEADLINE
    )


def best_picks(ties: Ties, task: Task) -> list[Pick]:
    likeness, picks = _Likeness(ties.history, task.words if ties.found else set()), []
    rivals = Counter(tie.name for tie in ties.found.values() if tie.strength > MODULE_TIE)
    for row, tie in ties.found.items():
        passage, words = ties.passages[row], ties.words_of(row)
        if _is_only_a_label(passage) or len(words & task.words) >= KNOWN * len(words):
            continue
        if passage.is_commit and ties.is_about_other_code(row, tie.path):
            continue
        alike = max(likeness.of(words) - CHANCE_LIKENESS, 0)
        # Where much has been said of some code, being about it says little, unless that is all that was asked.
        is_crowded = rivals[tie.name] > FEW_PASSAGES and (
            len(task.words) >= DETAILED_WORDS or tie.name not in ties.asked_about
        )
        closeness = tie.strength
        if is_crowded:
            closeness *= (FEW_PASSAGES / rivals[tie.name]) ** RIVALS_POWER
        score = math.sqrt(passage.worth) * (closeness + LIKENESS_WEIGHT * alike)
        is_broad = passage.is_commit and passage.files > BROAD_FILES
        stands_out = score >= LEAST_SCORE and not is_broad and (alike >= CLEAR_LIKENESS or not is_crowded)
        if (stands_out and _is_the_subject(ties, tie, task)) or _is_on_topic(ties, row, task, likeness):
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
        if (
            passage.time > pick.passage.time
            and not ties.is_about_other_code(row, tie.path)
            and likeness.of(words) >= LATER_LIKENESS
        ):
            alike.append(Pick(passage, tie, likeness.of(words), words))
    return max(alike, key=lambda each: each.passage.time, default=None)
