"""The sections of a Markdown file. They are found line by line: its grammar is slower, and deep lists crash it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from memlib.code.facts import Definition, ParsedFile
from memlib.code.languages.detection import HEADING
from memlib.code.parse.gists import gist
from memlib.code.parse.tokens import fingerprint

_MAX_TITLE = 200
_FRONT_MATTER = r"(?s)(---|\+\+\+) *\n.*?\n\1 *(?:\n|\Z)"
_FENCE = re.compile(r"\s*(?:[-*+] +|\d+[.)] +)?(`{3,}(?!.*`)|~{3,})")
_MARKED = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(?:=+|--+)\s*")
_NO_TITLE = re.compile(r"\s*$| {4}|\s*(?:[#>|<]|[-*+]\s|\d+[.)]\s|```|~~~|[-=*_ ]+$)")
_MARKUP = re.compile(r"!\[[^]]*]\([^)]*\)|]\([^)]*\)|]\[[^]]*]|</?[a-z][^>]*>|\{#[^}]*}|[][`*\\]|\s#+\s*$")


class _Heading(NamedTuple):
    level: int
    title: str
    start: int  # lines, from 0
    body: int


def parse(text: str, *, exact: bool) -> ParsedFile:
    """A section holds those below it. The page's title, if it has just one, is no part of their names."""
    front_matter = re.match(_FRONT_MATTER, text)
    lines = text.split("\n")
    headings = list(_headings(lines, front_matter[0].count("\n") if front_matter else 0))
    has_title = sum(each.level == 1 for each in headings) == 1

    def mark(start: int, end: int) -> str:
        body = "\n".join(lines[start:end]).encode(errors="replace")
        return fingerprint(body.split()) if exact else gist(body)

    definitions: dict[str, Definition] = {}
    repeats: dict[str, int] = {}
    prefixes = [""] * 7  # of the names at each level
    for heading, end in zip(headings, _ends(headings, lines), strict=True):
        name = prefixes[heading.level] + heading.title
        while name in definitions:
            repeats[name] = repeats.get(name, 1) + 1
            name = f"{name}#{repeats[name]}"
        prefix = "" if has_title and heading.level == 1 else name + "."
        prefixes[heading.level + 1 :] = [prefix] * (6 - heading.level)
        signature = f"{'#' * heading.level} {heading.title}"
        definitions[name] = Definition(
            name, HEADING, heading.start + 1, end, signature, "", mark(heading.body, end)
        )
    return ParsedFile("markdown", list(definitions.values()), mark(0, len(lines)), {}, [])


def _headings(lines: list[str], first: int) -> Iterator[_Heading]:
    """It also takes the comments out of `lines`."""
    fence, in_comment = "", False
    for at in range(first, len(lines)):
        line = lines[at]
        if fence:
            if fence in line and not line.strip().strip(fence[0]):
                fence = ""
            continue
        if in_comment or line.startswith("<!--"):
            _, closed, lines[at] = line.partition("-->")
            in_comment = not closed
        elif ("```" in line or "~~~" in line) and (opened := _FENCE.match(line)):
            fence = opened[1]
        elif marked := _MARKED.match(line):
            if title := _title(marked[2]):
                yield _Heading(len(marked[1]), title, at, at + 1)
        elif at > first and _UNDERLINE.fullmatch(line) and not _NO_TITLE.match(lines[at - 1]):
            stands_alone = at == first + 1 or _NO_TITLE.match(lines[at - 2])
            if stands_alone and (title := _title(lines[at - 1])):
                yield _Heading(1 if "=" in line else 2, title, at - 1, at + 1)


def _title(written: str) -> str:
    """As it reads. In a symbol, `::` ends the path."""
    words = _MARKUP.sub("", written[: 5 * _MAX_TITLE]).replace("::", ".").split()
    return " ".join(words)[:_MAX_TITLE].removesuffix("()").strip(".: ")


def _ends(headings: list[_Heading], lines: list[str]) -> list[int]:
    """Each section's last line that has something in it, from 1."""
    ends, next_start = [], [len(lines)] * 7
    for heading in reversed(headings):
        end = next_start[heading.level]
        while not lines[end - 1].strip():
            end -= 1
        ends.append(end)
        next_start[heading.level :] = [heading.start] * (7 - heading.level)
    return ends[::-1]
