"""Whether two close texts say the same thing, disagree, or only share a subject."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from memlib.memories import opposites
from memlib.memories.trigger_words import key_words

# Meaning runs from unrelated texts (0) to the same text (1). Words are the share that both texts have.
SAME_IN_MEANING = 0.8
SAME_IN_WORDS = 0.7
SAME_IN_BOTH = 1.3  # the sum of the two
SYNONYMOUS = 0.9  # the meaning above which one word in place of another changes nothing
ONE_SUBJECT_IN_WORDS = 0.4
_EMPHASIS = key_words("always every each all")
_NAME = (
    r"(?<=[\w,] )[A-Z]\w+|(?<=`)[^`\s]+(?=`)|\b\w+(?:[_./]\w+)+|\b[A-Za-z][a-z]*[A-Z]\w*"
    r"|\b(?:mon|tues|wednes|thurs|fri|satur|sun)days?\b"
)


class Text(NamedTuple):
    text: str
    words: set[str]


class Likeness(NamedTuple):
    similarity: float
    difference: str | None


_words_in_token = lru_cache(maxsize=50_000)(key_words)


def words_of(text: str) -> set[str]:
    """Of the whole text: two long ones may start alike and end differently."""
    return set().union(*map(_words_in_token, text.split())) - _EMPHASIS


def _shared(first: Text, second: Text) -> float:
    both = len(first.words & second.words)
    return both / max(len(first.words) + len(second.words) - both, 1)


def have_one_subject(first: Text, second: Text, meaning: float | None) -> bool:
    """A cheap test of whether they are worth comparing."""
    return (meaning or 0) >= SAME_IN_MEANING or _shared(first, second) >= ONE_SUBJECT_IN_WORDS


def compare(first: Text, second: Text, meaning: float | None) -> Likeness | None:
    """None if they are neither duplicates nor at odds. `meaning` is None without a model."""
    shared = _shared(first, second)
    if meaning is None:
        same = shared >= SAME_IN_WORDS
    else:
        same = meaning >= SAME_IN_MEANING or meaning + shared >= SAME_IN_BOTH
    if difference := opposites.difference(first.text, second.text):
        found = same or opposites.are_opposed(first.text, second.text)
    elif (meaning or 0) < SYNONYMOUS and _one_word_replaced(first, second):
        difference, found = "word", True
    elif _names_another(first, second) and _names_another(second, first):
        difference, found = "name", same or shared >= opposites.ALIKE
    else:
        found = same
    return Likeness(round(min(max(shared, meaning or 0), 1), 2), difference) if found else None


def _names_another(ours: Text, theirs: Text) -> bool:
    return bool(words_of(" ".join(re.findall(_NAME, ours.text))) - theirs.words)


def _one_word_replaced(first: Text, second: Text) -> bool:
    """As in "install with npm" and "install with yarn"."""
    ours, theirs = (re.findall(r"\w+", each.text.lower()) for each in (first, second))
    return (
        len(ours) == len(theirs)
        and sum(a != b for a, b in zip(ours, theirs, strict=True)) == 1
        and bool(first.words - second.words and second.words - first.words)
    )
