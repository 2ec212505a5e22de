"""Where the boxes and lines of an impact go: its subject on the left, and a column for each step away from it."""

from __future__ import annotations

from typing import NamedTuple

from memlib.app.code.queries import Impact
from memlib.base.text import one_line
from memlib.code.graph import is_test

STEPS = 2
MOST_IN_COLUMN = 10
BOX_WIDTH, BOX_HEIGHT = 216, 44
COLUMN, ROW = 268, 52
NAME_CHARACTERS, DETAIL_CHARACTERS = 24, 30


class Box(NamedTuple):
    symbol: str
    name: str
    detail: str
    x: int
    y: int
    is_test: bool


class Picture(NamedTuple):
    width: int
    height: int
    boxes: list[Box]  # the subject's is the first
    lines: list[str]  # as SVG paths
    is_partial: bool


def _steps(impact: Impact) -> list[dict[str, str]]:
    """For each step, what it reaches and from where. The picture of a file is one of files."""

    def drawn_as(symbol: str) -> str:
        return symbol.partition("::")[0] if impact.symbol == impact.path else symbol

    steps: list[dict[str, str]] = [{} for _ in range(STEPS)]
    # A file that imports the subject adds nothing beside its symbol that uses it.
    detailed = {each.path for each in impact.reached if drawn_as(each.symbol) != each.path}
    seen = {impact.symbol, *detailed}
    for each in impact.reached:
        if each.depth <= STEPS and (name := drawn_as(each.symbol)) not in seen:
            seen.add(name)
            # What reaches a member of the subject is drawn as reaching the subject.
            steps[each.depth - 1][name] = drawn_as(each.via) if each.depth > 1 else impact.symbol
    return steps


def draw(impact: Impact) -> Picture:
    steps, columns = _steps(impact), [[impact.symbol]]
    for step in steps:
        attached = [name for name, parent in step.items() if parent in columns[-1]][:MOST_IN_COLUMN]
        columns.append([name for parent in columns[-1] for name in attached if step[name] == parent])
    rows = max(map(len, columns))
    boxes = {
        symbol: _box(symbol, step * COLUMN, (2 * at + rows - len(column)) * ROW // 2)
        for step, column in enumerate(columns)
        for at, symbol in enumerate(column)
    }
    lines = [_line(boxes[step[name]], boxes[name]) for step in steps for name in step if name in boxes]
    return Picture(
        width=STEPS * COLUMN + BOX_WIDTH,
        height=(rows - 1) * ROW + BOX_HEIGHT,
        boxes=list(boxes.values()),
        lines=lines,
        is_partial=len(lines) < sum(map(len, steps)) or any(each.depth > STEPS for each in impact.reached),
    )


def _box(symbol: str, x: int, y: int) -> Box:
    path, _, qualified = symbol.partition("::")
    folder, _, file = path.rpartition("/")
    owner, _, name = qualified.rpartition(".")
    detail = (owner or file) if name else folder and f"{folder}/"
    if len(detail) > DETAIL_CHARACTERS:
        detail = f"…{detail[1 - DETAIL_CHARACTERS :]}"
    return Box(symbol, one_line(name or file, NAME_CHARACTERS), detail, x, y, is_test(symbol))


def _line(start: Box, end: Box) -> str:
    x, middle = start.x + BOX_WIDTH, (start.x + BOX_WIDTH + end.x) // 2
    y, to = start.y + BOX_HEIGHT // 2, end.y + BOX_HEIGHT // 2
    return f"M{x} {y}C{middle} {y} {middle} {to} {end.x} {to}"
