"""Telling apart statements that look alike and say different things. Embeddings cannot."""

from __future__ import annotations

import re

from memlib.memories.trigger_words import key_words, stem

ALIKE = 0.5  # the share of two statements' other words that both have
_NEGATION = (
    r"\b(?:not|no|never|none|nor|neither|without|cannot|avoid(?:s|ed|ing)?|stop(?:s|ped)?"
    r"|(?:do|does|did|is|are|was|ca|wo|should|must)nt|\w+n't)\b"
)
_NUMERAL = r"\d+(?:\.\d+)*"
_SPELT = "zero one two three four five six seven eight nine ten eleven twelve".split()
_NUMBERS = {word: str(value) for value, word in enumerate(_SPELT)} | {"once": "1", "twice": "2"}
_PAIRS = """enable/disable allow/forbid allow/deny accept/reject include/exclude before/after on/off true/false
    like/dislike love/hate required/optional safe/unsafe sync/async short/long more/less more/fewer
    public/private add/remove first/last min/max minimum/maximum above/below up/down"""
_ANTONYMS = [[stem(word) for word in pair.split("/")] for pair in _PAIRS.split()]
_PREFERENCE = r"\b(?:over|instead of|rather than|before|after|than|not|never|to)\b"


def _plain(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d{3})", "", text.lower().replace("\u2019", "'"))


def _numbers(text: str) -> list[str]:
    tokens = re.findall(rf"{_NUMERAL}|[a-z]+", text)
    return [_NUMBERS.get(token, token) for token in tokens if token in _NUMBERS or token[0].isdigit()]


def _negated(text: str) -> list[set[str]]:
    """For each negation, the words from it to the end of its clause."""
    return [key_words(re.split(r"[,;.!?](?:\s|$)", rest)[0]) for rest in re.split(_NEGATION, text)[1:]]


def _swapped(first: str, second: str) -> bool:
    """As in "tabs over spaces" and "spaces over tabs"."""
    ours, theirs = ([key_words(side) for side in re.split(_PREFERENCE, each)] for each in (first, second))
    if len(ours) < 2 or len(theirs) < 2:
        return False
    return bool((ours[0] - ours[-1]) & (theirs[-1] - theirs[0])) and bool(
        (ours[-1] - ours[0]) & (theirs[0] - theirs[-1])
    )


def difference(first: str, second: str) -> str | None:
    """`negation`, `number`, `antonym` or `order`, if that keeps two statements from being merged.

    It errs towards a difference, and does not ask whether the two have one subject.
    """
    first, second = _plain(first), _plain(second)
    ours, theirs = _negated(first), _negated(second)
    if len(ours) != len(theirs) or any(a and b and not a & b for a, b in zip(ours, theirs, strict=True)):
        return "negation"
    if _numbers(first) != _numbers(second):
        return "number"
    a, b = ({stem(word) for word in re.findall(r"[a-z]+", each)} for each in (first, second))
    if any({x, y} & (a - b) and {x, y} & (b - a) for x, y in _ANTONYMS):
        return "antonym"
    return "order" if _swapped(first, second) else None


def are_opposed(first: str, second: str) -> bool:
    """Whether they say different things of one subject."""
    ours, theirs = (
        key_words(re.sub(rf"{_NEGATION}|{_NUMERAL}|\b(?:always|{'|'.join(_NUMBERS)})\b", " ", _plain(each)))
        for each in (first, second)
    )
    return len(ours & theirs) / max(len(ours | theirs), 1) >= ALIKE and bool(difference(first, second))
