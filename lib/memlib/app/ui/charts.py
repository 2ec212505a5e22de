"""Where the bars of a chart go. Widths are in per cent, so that it fits any page and its text is not scaled."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from itertools import count
from typing import NamedTuple

HEIGHT = 150
BAR_SHARE = 0.7  # of a day's width
LABELS = 4


class Piece(NamedTuple):
    series: str
    y: float
    height: float


class Bar(NamedTuple):
    x: float
    width: float
    day: str
    is_labelled: bool
    values: Mapping[str, int]
    pieces: list[Piece]


class Chart(NamedTuple):
    height: int
    lines: list[tuple[float, int]]  # each one's y, and the value there
    bars: list[Bar]


def stacked(by_day: Mapping[str, Mapping[str, int]]) -> Chart:
    top = 2 * _round_above(max(sum(values.values()) for values in by_day.values()) / 2)
    step, between_labels, bars = 100 / len(by_day), -(-len(by_day) // LABELS), []
    for at, (day, values) in enumerate(by_day.items()):
        y, pieces = float(HEIGHT), []
        for series, value in values.items():
            if height := HEIGHT * value / top:
                y -= height
                pieces.append(Piece(series, round(y, 2), round(height, 2)))
        when = date.fromisoformat(day)
        bars.append(
            Bar(
                x=round(step * (at + (1 - BAR_SHARE) / 2), 2),
                width=round(step * BAR_SHARE, 2),
                day=f"{when.day} {when:%b}",
                is_labelled=(len(by_day) - 1 - at) % between_labels == 0,
                values=values,
                pieces=pieces,
            )
        )
    return Chart(HEIGHT, [(0, top), (HEIGHT / 2, top // 2), (HEIGHT, 0)], bars)


def _round_above(value: float) -> int:
    rounds = (digit * 10**power for power in count() for digit in (1, 2, 3, 4, 5, 6, 8))
    return int(next(each for each in rounds if each >= value))
