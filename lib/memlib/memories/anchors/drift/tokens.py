"""Code as tokens, and what a change put in the place of each."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from memlib.memories.anchors.drift.claims import TOKEN, stems

MAX_HUNK_TOKENS = 1_500  # comparing takes the square of it
_STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_HASHED = r'''(?m:^[ \t]*[ru]?(?:"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'))|(?<!\S)#.*'''
_SLASHED = r"/\*[\s\S]*?\*/|(?<!\S)//.*"
_DASHED = r"/\*[\s\S]*?\*/|(?<!\S)--.*"
_REMARKS = {
    _HASHED: "py pyi rb sh bash zsh toml yml yaml cfg ini conf nix tf ex exs pl r mk makefile dockerfile",
    _SLASHED: "js jsx mjs cjs ts tsx go rs java kt c h cc cpp hpp cs swift scala php dart zig css scss jsonc",
    _DASHED: "sql lua hs",
}


class Token(NamedTuple):
    text: str
    line: int  # from 0
    start: int  # in its line


def _without_remarks(path: str, text: str) -> str:
    ending = re.split("[./]", path.lower())[-1]
    if not (remark := next((form for form, endings in _REMARKS.items() if ending in endings.split()), None)):
        return text
    return re.sub(
        f"(?P<remark>{remark})|{_STRING}",
        lambda match: "\n" * match[0].count("\n") if match["remark"] else match[0],
        text,
    )


class Tokens:
    def __init__(self, path: str, text: str) -> None:
        self.lines = _without_remarks(path, text).split("\n")
        self.all = [
            Token(match[0].replace("'", '"'), number, match.start())
            for number, line in enumerate(self.lines)
            for match in re.finditer(TOKEN, line)
        ]
        self.texts = [token.text for token in self.all]

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """By the token in lower case."""
        found: dict[str, list[int]] = {}
        for at, text in enumerate(self.texts):
            found.setdefault(text.lower(), []).append(at)
        return found

    def find(self, text: str, *, any_case: bool = False) -> list[range]:
        wanted = re.findall(TOKEN, text.replace("'", '"'))
        spans = (
            [range(at, at + len(wanted)) for at in self.places.get(wanted[0].lower(), [])] if wanted else []
        )
        fold = str.lower if any_case else str
        return [
            span for span in spans if [*map(fold, self.texts[span.start : span.stop])] == [*map(fold, wanted)]
        ]

    def spelling(self, span: range) -> str | None:
        """None unless it is on one line."""
        first, last = self.all[span[0]], self.all[span[-1]]
        return (
            self.lines[first.line][first.start : last.start + len(last.text)]
            if first.line == last.line
            else None
        )

    def is_string(self, span: range) -> bool:
        return self.texts[max(span.start - 1, 0)] == '"' and self.texts[span.stop : span.stop + 1] == ['"']

    def is_in_string(self, span: range) -> bool:
        first = self.all[span.start]
        return any(
            each.start() < first.start < each.end() for each in re.finditer(_STRING, self.lines[first.line])
        )

    def line_around(self, span: range) -> tuple[str, str]:
        """What stands before it and after it, without spaces."""
        first, last = self.all[span[0]], self.all[span[-1]]
        before, after = (
            self.lines[first.line][: first.start],
            self.lines[last.line][last.start + len(last.text) :],
        )
        return "".join(before.split()), "".join(after.split())

    def lines_of(self, span: range) -> list[str]:
        """Without spaces."""
        numbers = dict.fromkeys(self.all[at].line for at in span)
        return ["".join(self.lines[number].split()) for number in numbers]

    def stems_at(self, at: int) -> frozenset[str]:
        return stems(self.lines[self.all[at].line])


class Alignment:
    def __init__(self, old: Tokens, new: Tokens) -> None:
        self.old, self.new = old, new
        self.kept: dict[int, int] = {}  # the place of each old token that is still there
        self._changed: list[tuple[range, range]] = []
        for before, after, is_same in self._hunks():
            if is_same:
                self.kept.update(zip(before, after, strict=True))
            elif max(len(before), len(after)) <= MAX_HUNK_TOKENS:
                self._changed.append((before, after))
                sides = old.texts[before.start : before.stop], new.texts[after.start : after.stop]
                for a, b, size in SequenceMatcher(None, *sides, autojunk=False).get_matching_blocks():
                    self.kept.update(zip(before[a : a + size], after[b : b + size], strict=True))

    def _hunks(self) -> Iterator[tuple[range, range, bool]]:
        (old, old_starts), (new, new_starts) = _by_line(self.old), _by_line(self.new)
        for tag, a, a_end, b, b_end in SequenceMatcher(None, old, new).get_opcodes():
            yield (
                range(old_starts[a], old_starts[a_end]),
                range(new_starts[b], new_starts[b_end]),
                tag == "equal",
            )

    @cached_property
    def new_names(self) -> list[str]:
        old = set(self.old.texts)
        return [name for name in dict.fromkeys(self.new.texts) if name not in old and name.isidentifier()]

    def is_plain(self, before: range, after: range) -> bool:
        """Where lines came or went as well, only one new line may have the old one's shape."""
        hunk = next((each for each in self._changed if before.start in each[0]), None)
        if not hunk or len(self.old.lines_of(hunk[0])) == len(lines := self.new.lines_of(hunk[1])):
            return True
        head, tail = self.old.line_around(before)
        alike = [line for line in lines if line.startswith(head) and line.endswith(tail)]
        return len(alike) == 1 and self.new.line_around(after) == (head, tail)

    def successor(self, span: range) -> range | None:
        """What now stands between the same neighbours."""
        left = self.kept.get(span.start - 1, -1 if span.start == 0 else None)
        right = self.kept.get(span.stop, len(self.new.all) if span.stop == len(self.old.all) else None)
        if left is None:
            return None
        if right is not None and right - left - 1 == len(span):
            return range(left + 1, right)
        if _ends_line(self.old, span[-1]) and _ends_line(self.new, left + len(span)):
            return range(left + 1, left + 1 + len(span))
        return range(left + 1, right) if right is not None and right > left + 1 else None


def _ends_line(tokens: Tokens, at: int) -> bool:
    following = tokens.all[at : at + 2]
    return len(following) == 1 or (len(following) == 2 and following[0].line != following[1].line)


def _by_line(tokens: Tokens) -> tuple[list[tuple[str, ...]], list[int]]:
    """The tokens of each line that has any, and the place at which each starts."""
    starts = [at for at, token in enumerate(tokens.all) if not at or tokens.all[at - 1].line != token.line]
    starts.append(len(tokens.all))
    return [tuple(tokens.texts[start:end]) for start, end in pairwise(starts)], starts
