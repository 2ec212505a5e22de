"""From evidence to a decision. The weights are a logistic regression; `python -m bench.injection --fit` prints them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from memlib.recall.evidence import Evidence

WITH_MODEL = {
    "meaning": 0.58,
    "lead": 0.9,
    "behind": -0.38,
    "name": 2.22,
    "quoted": 3.28,
    "two words": 0.78,
    "rare words": -0.02,
    "other words": 0.48,
    "length": 1.09,
    "unknown words": -0.08,
    "fragment": 0.93,
    "store size": -0.41,
    "question": -0.71,
    "routine edit": -0.89,
    "has pasted text": -0.45,
    "pasted line": -1.67,
    "bias": -3.14,
}
BY_WORDS = {
    "lead": 1.57,
    "behind": -0.87,
    "name": -0.7,
    "quoted": 2.77,
    "two words": 1.38,
    "rare words": 1.19,
    "other words": -0.54,
    "length": 1.09,
    "unknown words": -0.55,
    "fragment": 0.6,
    "store size": -0.93,
    "question": -0.69,
    "routine edit": -0.75,
    "has pasted text": -0.79,
    "pasted line": -0.98,
    "bias": -0.55,
}
AT_HAND = "about a touched file"
AT_HAND_WEIGHT = 1.5  # set by judgement: the labelled sets have no files
THRESHOLD = 0.5
_LOWEST_ODDS = -50  # keeps `exp` from overflowing
_WORDS_SHOWN = 6


class Choice(NamedTuple):
    row: int
    words: list[str]
    chance: float  # that the prompt needs it

    def describe(self) -> str:
        shared = f"shares {', '.join(self.words[:_WORDS_SHOWN])}" if self.words else "close in meaning"
        return f"{self.chance:.0%} likely, {shared}"


def favouring(gathered: Iterable[Evidence], rows: set[int]) -> Iterable[Evidence]:
    return (
        each._replace(signals=each.signals | {AT_HAND: 1.0}) if each.row in rows else each
        for each in gathered
    )


def chance_of(evidence: Evidence, weights: Mapping[str, float]) -> float:
    odds = weights["bias"] + sum(weights.get(name, 0) * value for name, value in evidence.signals.items())
    odds += AT_HAND_WEIGHT * evidence.signals.get(AT_HAND, 0)
    return 1 / (1 + math.exp(-max(odds, _LOWEST_ODDS)))


def choose(
    gathered: Iterable[Evidence], weights: Mapping[str, float], limit: int, threshold: float = THRESHOLD
) -> list[Choice]:
    """The likeliest memories, each judged by the part of the prompt that suits it best."""
    choices = sorted(
        (Choice(each.row, each.words, chance_of(each, weights)) for each in gathered),
        key=lambda each: each.chance,
    )
    likeliest = {choice.row: choice for choice in choices if choice.chance >= threshold}
    return sorted(likeliest.values(), key=lambda choice: -choice.chance)[:limit]
