"""Times, counts and Markdown as other tools keep them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from memlib.base import files, times
from memlib.base.dates import parse_time
from memlib.base.errors import InvalidInputError
from memlib.exchange.importers.model import Signal
from memlib.exchange.importers.tables import number

MAX_FILE_CHARACTERS = 10_000_000
MAX_SIGNALS = 100  # earlier ones would have faded anyway
_YEAR_3000 = 32_503_680_000
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(\S.*)")
_FENCE = re.compile(r"\s*(```|~~~)")
_BULLET = re.compile(r"(?m)^ ?(?:[-*+•]|\d{1,3}[.)])[ \t\xa0]+")
_HEAD = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)


def utc(text: str) -> str | None:
    """A time that is in UTC even where it does not say so."""
    bare = re.fullmatch(r"\d{4}-\d\d-\d\d[T ][\d:.]+", text := text.strip())
    return parse_time(text + "Z" if bare else text) if text else None


def epoch(text: str, per_second: float) -> str | None:
    if not 0 <= (seconds := number(text) / per_second) < _YEAR_3000:
        raise InvalidInputError(f"cannot read {text[:40]!r} as a time")
    return times.iso(seconds) if seconds else None


def signals_from(successes: float, failures: float) -> list[Signal]:
    """Counts as events. Their order is not known, so the two kinds are spread evenly."""
    scale = MAX_SIGNALS / max(successes + failures, MAX_SIGNALS)
    spread = []
    for total, sign in ((max(successes, 0) * scale, 1), (max(failures, 0) * scale, -1)):
        whole, part = divmod(min(total, MAX_SIGNALS), 1)
        weights = [1.0] * int(whole) + ([part] if part else [])
        spread += [((at + 0.5) / len(weights), sign * weight) for at, weight in enumerate(weights)]
    return [Signal(weight) for _, weight in sorted(spread)]


def is_markdown(path: str) -> bool:
    return path.lower().endswith(".md") and not os.path.basename(path).startswith(".")


def read_file(path: str, store: str) -> str:
    # A store may have come with a cloned repository, and must not put the user's other files before an agent.
    if not os.path.realpath(path).startswith(os.path.realpath(store) + os.sep):
        raise InvalidInputError("it is a link that leads out of the store")
    if not os.path.isfile(path):
        raise InvalidInputError("it is not an ordinary file")
    return files.read_text(path, MAX_FILE_CHARACTERS)


def modified(path: str) -> str:
    return times.iso(os.path.getmtime(path))


def plain_front_matter(text: str) -> tuple[dict[str, str], str]:
    """`name: value` lines that need not be valid YAML, at any depth, and the body."""
    if not (head := _HEAD.match(text)):
        return {}, text.strip()
    pairs = (line.partition(":") for line in head[1].split("\n"))
    fields = {name.strip().lower(): value.strip().strip("\"'") for name, colon, value in pairs if colon}
    return (fields, text[head.end() :].strip()) if fields else ({}, text.strip())


def sections(text: str, deepest: int) -> Iterator[tuple[int, str, str]]:
    """The level, title and body of each heading outside code. What precedes the first has level 0."""
    level, title, lines, fence = 0, "", list[str](), ""
    all_lines = text.split("\n")
    marks = [found[1] if (found := _FENCE.match(line)) else "" for line in all_lines]
    last = {mark: at for at, mark in enumerate(marks)}
    for at, (line, mark) in enumerate(zip(all_lines, marks, strict=True)):
        if mark and (mark == fence or (not fence and at < last[mark])):  # one left open hides nothing
            fence = "" if fence else mark
        if not fence and (heading := _HEADING.match(line)) and len(heading[1]) <= deepest:
            yield level, title, "\n".join(lines).strip()
            level, title, lines = len(heading[1]), heading[2].strip(), []
        else:
            lines.append(line)
    yield level, title, "\n".join(lines).strip()


def bullets(text: str) -> list[str]:
    """Each with what is indented under it. What precedes the first is one too."""
    return _BULLET.split(text)


def says_nothing(text: str) -> bool:
    return text.strip(" \n.*_-()").lower() in ("", "none", "none this session")


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, map(str.strip, parts)))
