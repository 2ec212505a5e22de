"""Fitting text to a terminal. It is imported only when there is one.

A path or a command is never cut in two, so that it can be copied: one that is wider than the terminal is left
for the terminal to fold.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import wcwidth
from wcwidth.textwrap import SequenceTextWrapper

MIN_TEXT_WIDTH = 40  # beside labels
_GAP = "  "
_SHORT_CELL = 12
_MIN_LAST_COLUMN = 30

_QUOTED_COMMAND = r"(?<!\S)[(\[]?`[^`\s][^`]{0,400}`[!-~]*"
_BARE_COMMAND = r"(?:(?<=: )|(?<=  ))mem(?:-\w+)?(?: [^\s(#[]\S*(?<![.,;])){1,9}(?=$|  | \()"
_COMMENTED_COMMAND = r"(?:(?<=^  )|(?<=^    ))mem .*\S(?=  +# )"
_COMMENT = r"(?<=  )# .{1,50}$"
_CHOICE = r"(?<=\|)\w+\|"  # in a usage line
_PATH = r"(?<!\S)[!-.0-~]*/\S*"
# Chinese and Japanese have no spaces: a line may end at any character, with the punctuation that follows it.
_WIDE = r"[\u3040-\u30ff\u3400-\u9fff\U0001f300-\U0001f64f][\u3001\u3002\u300d\uff01-\uff1f]*"
_PIECE = re.compile(
    f"({_COMMENTED_COMMAND}|{_QUOTED_COMMAND}|{_BARE_COMMAND}|{_COMMENT}|{_CHOICE}|{_PATH}|{_WIDE}| +)"
)

_SETTING = re.compile(r'\s*(?:\{"|"[\w.-]+": |[\w.-]+ = ["\[{])')  # JSON or TOML, which a break would spoil
_HEADED = re.compile(r"\d{4}-\d\d-\d\d \[| *mem .*  # ")  # an event of a story, or a command with its comment
_MARGIN = re.compile(r"[ │]*(?:[-*>+] +|\d+\. |[├└]─ )?")


class _Wrapper(SequenceTextWrapper):
    def __init__(self, room: int, indent: str) -> None:
        super().__init__(room, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
        self.line_break = "ascii"  # Unicode's rules would break a path at its slashes
        self.wordsep_simple_re = _PIECE


def width(text: str) -> int:
    """In cells, of which a wide character takes two and a colour none."""
    return wcwidth.width(text)


def wrapped(text: str, room: int, *, indent: str = "") -> list[str]:
    return wcwidth.propagate_sgr(_Wrapper(room, indent).wrap(text)) or [""]


def shortened(text: str, room: int, lines: int) -> list[str]:
    """At most `lines` lines, which end in an ellipsis if there was more. Not for what is to be copied."""
    parts = wrapped(text, room)
    if len(parts) > lines:
        parts[lines - 1 :] = [wrapped(parts[lines - 1], room - 1)[0].removesuffix("…") + "…"]
    return [clipped(part, room) for part in parts]


def clipped(line: str, room: int) -> str:
    return line if width(line) <= room else wcwidth.clip(line, 0, room - 1) + "…"


def fitted(text: str, columns: int) -> Iterator[str]:
    """Each line that is too long goes on under its own last column, bullet or indent."""
    for line in text.split("\n"):
        line = line.expandtabs(4)
        if width(line) <= columns or _SETTING.match(plain := wcwidth.strip_sequences(line)):
            yield line
            continue
        for part in wrapped(line, columns, indent=_indent(plain, columns)):
            yield _pulled_in(part, columns)


def _indent(line: str, columns: int) -> str:
    margin = _MARGIN.match(line)
    assert margin is not None
    indent = re.sub("[^│>]", " ", margin[0].replace("├", "│"))
    if _HEADED.match(line):
        return indent + _GAP
    gaps = [width(line[: gap.end()]) for gap in re.finditer(r"(?<=\S)  +(?=[^\s#])", line[:columns])]
    start = max((gap for gap in gaps if gap <= columns - MIN_TEXT_WIDTH), default=0)
    return indent.ljust(start)[: max(columns - MIN_TEXT_WIDTH, len(_GAP))]


def _pulled_in(line: str, columns: int) -> str:
    """A long path or command gives up most of its indent, if that makes it fit."""
    closer = _GAP + line.lstrip(" ")
    return closer if width(closer) <= columns < width(line) else line


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Each row as one line, all of one width."""
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    return [_GAP.join(map(wcwidth.ljust, row, widths)) for row in rows]


def table(rows: Sequence[Sequence[str]], columns: int) -> Iterator[str]:
    """As many columns are aligned as leave room for the others, which run on as text unless short."""
    lines = [line.rstrip() for line in aligned(rows)]
    if all(width(line) <= columns and "\n" not in line for line in lines):
        yield from lines
        return
    for kept in range(max(len(rows[0]) - 1, 1), 0, -1):
        heads = aligned([row[:kept] for row in rows])
        if width(heads[0] + _GAP) <= columns - _MIN_LAST_COLUMN:
            break
    indent = " " * min(width(heads[0] + _GAP), columns - _MIN_LAST_COLUMN)
    stops = [
        max((size for size in map(width, column) if size <= _SHORT_CELL), default=0)
        for column in zip(*rows, strict=True)
    ]
    for head, row in zip(heads, rows, strict=True):
        head = head if width(head) < len(indent) else wcwidth.ljust(head.rstrip(), len(indent) - len(_GAP))
        line = _GAP.join([head, *map(wcwidth.ljust, row[kept:], stops[kept:])]).rstrip()
        yield from (_pulled_in(part, columns) for part in wrapped(line, columns, indent=indent))
