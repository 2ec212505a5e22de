"""Adding up ranking signals."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

Signal = Mapping[int, float]  # by row; a row that it lacks counts as 0


class Ranked(NamedTuple):
    row: int
    score: float
    parts: dict[str, float]  # what each signal added


def fuse(
    rows: Iterable[int], signals: Mapping[str, Signal], weights: Mapping[str, float], limit: int
) -> list[Ranked]:
    """The best `limit` rows by the weighted sum of the signals. Of equals, the newest comes first."""
    ranked = []
    for row in rows:
        parts = {name: weights[name] * signal[row] for name, signal in signals.items() if row in signal}
        ranked.append(Ranked(row, sum(parts.values()), parts))
    return heapq.nlargest(limit, ranked, key=lambda each: (each.score, each.row))


def best(signal: Signal, limit: int) -> list[int]:
    return [row for _, row in heapq.nlargest(limit, zip(signal.values(), signal, strict=True))]


def standardised(values: Sequence[float]) -> Callable[[float | None], float]:
    """A function that gives a value in standard deviations from the mean of these, and 0 for None."""
    mean = sum(values) / max(len(values), 1)
    spread = (sum((value - mean) ** 2 for value in values) / max(len(values), 1)) ** 0.5 or 1.0
    return lambda value: 0.0 if value is None else (value - mean) / spread
