"""The first part of a fingerprint, which can be had without visiting every token.

An index keeps only gists. Code with one fingerprint has one gist, so they tell an anchor where to look.
"""

from __future__ import annotations

import re
import zlib
from bisect import bisect_left
from typing import TYPE_CHECKING

from memlib.code.languages.rules import Style

if TYPE_CHECKING:
    from tree_sitter import Node

# Anchors store fingerprints, and can compare only those of one version.
VERSION = "1"
RECEIVERS = (b"self", b"this", b"cls")

Span = tuple[int, int]

# All that a formatter may add or drop: spacing, marks, the prefixes of strings and the padding of numbers.
_LOOSE = bytes(range(33)) + b"\"'\\(),;+0bfruBFRU"
_LOWER = bytes(range(256)).lower()
_NEAR = 80  # bytes
_CALLED = re.compile(rb"\s*\(")
_DOTTED = re.compile(rb"\b(\w*)\s*(?<![.?])\.\Z|(?<![.?])\.\Z")


def gist(text: bytes) -> str:
    return f"{VERSION}:{zlib.crc32(text.translate(_LOWER, _LOOSE)):08x}"


def gist_in(fingerprint: str) -> str:
    return fingerprint.partition("-")[0]


def cut(data: bytes, start: int, end: int, gaps: list[Span]) -> bytes:
    """That part of the data, less the gaps, which are sorted."""
    pieces = []
    for first, last in gaps[bisect_left(gaps, (start,)) : bisect_left(gaps, (end,))]:
        pieces.append(data[start:first])
        start = max(start, last)
    return b"".join(pieces) + data[start:end]


class Gists:
    """It leaves out of the text what `Tokens` leaves out of the tokens."""

    def __init__(self, root: Node, data: bytes, style: Style, remarks: list[Span]) -> None:
        self._root, self._data, self._style, self._remarks = root, data, style, remarks

    def text(self, start: int, end: int) -> bytes:
        return cut(self._data, start, end, self._remarks)

    def of_definition(self, start: int, end: int, name: Node, is_method: bool) -> bytes:
        while name.child_count and name.type not in self._style.strings:
            name = name.children[0]
        first, last = name.byte_range
        if not start <= first < last <= end:
            return self.text(start, end)
        data, text = self._data, self.text(start, first)
        word = data[first:last]
        while (first := data.find(word, max(first + 1, last), end)) >= 0:
            after = first + len(word)
            if _CALLED.match(data, after) and self._is_token(first, after):
                text += self.text(last, first)
                last = after if _is_recursion(text, is_method) else first
        return text + self.text(last, end)

    def _is_token(self, start: int, end: int) -> bool:
        node = self._root.descendant_for_byte_range(start, end)
        if node is None or node.byte_range != (start, end):
            return False
        while node is not None and node.type not in self._style.strings:
            node = node.parent
        return node is None


def _is_recursion(before: bytes, is_method: bool) -> bool:
    dotted = _DOTTED.search(before.rstrip()[-_NEAR:])
    return bool(dotted and dotted[1] in RECEIVERS) if is_method else not dotted
