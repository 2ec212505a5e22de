"""From evidence to a decision. The weights are a logistic regression; `python -m bench.injection --fit` prints them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from memlib.recall.evidence import Evidence

WITH_MODEL = {
    "meaning": 0.6,
    "lead": 0.88,
    "behind": -0.41,
    "name": 1.99,
    "quoted": 2.94,
    "two words": 0.78,
    "rare words": -0.22,
    "other words": 0.6,
    "length": 0.85,
    "unknown words": -0.23,
    "fragment": 0.57,
    "store size": -0.43,
    "bias": -2.52,
}
BY_WORDS = {
    "lead": 1.52,
    "behind": -0.96,
    "name": -0.82,
    "quoted": 2.67,
    "two words": 1.28,
    "rare words": 1.14,
    "other words": -0.49,
    "length": 0.91,
    "unknown words": -0.73,
    "fragment": 0.28,
    "store size": -0.97,
    "bias": 0.06,
}
THRESHOLD = 0.55  # a wrong memory costs more than a missed one


class Choice(NamedTuple):
    row: int
    words: list[str]
    chance: float  # that the prompt needs it

    def describe(self) -> str:
        shared = f"shares {', '.join(self.words[:6])}" if self.words else "close in meaning"
        return f"{self.chance:.0%} likely, {shared}"


def chance_of(evidence: Evidence, weights: Mapping[str, float]) -> float:
    odds = weights["bias"] + sum(weights.get(name, 0) * value for name, value in evidence.signals.items())
    return 1 / (1 + math.exp(-max(odds, -50)))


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
