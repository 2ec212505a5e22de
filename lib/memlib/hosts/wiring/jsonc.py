"""Reading JSON that may have comments and trailing commas, keeping where each value stands."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NoReturn

Route = Sequence[str | int]

_GAP = re.compile(r"(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_DECODER = json.JSONDecoder()
_CLOSERS = {"{": "}", "[": "]"}
_MAX_DEPTH = 200


class Node:
    __slots__ = ("children", "comma", "end", "key", "lead", "start", "value")

    def __init__(self, start: int) -> None:
        self.start = self.end = start  # of the value
        self.lead = start  # of its key, if it has one
        self.key: str | int = 0
        self.comma: int | None = None  # the one that follows it
        self.value: Any = None
        self.children: list[Node] = []

    def find(self, route: Route) -> Node | None:
        if not route:
            return self
        # Of two members with one key, hosts take the last.
        child = next((each for each in reversed(self.children) if each.key == route[0]), None)
        return child.find(route[1:]) if child else None


def skip_gap(text: str, at: int) -> int:
    """Where the next token starts."""
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _fail(text: str, at: int, expected: str) -> NoReturn:
    raise json.JSONDecodeError(f"Expecting {expected}", text, at)


def _member(text: str, at: int, depth: int) -> Node:
    if not text.startswith('"', at):
        _fail(text, at, "a key in double quotes")
    key, end = _DECODER.raw_decode(text, at)
    colon = skip_gap(text, end)
    if not text.startswith(":", colon):
        _fail(text, colon, "':'")
    node = _value(text, skip_gap(text, colon + 1), depth)
    node.key, node.lead = key, at
    return node


def _value(text: str, at: int, depth: int) -> Node:
    node, closer = Node(at), _CLOSERS.get(text[at : at + 1])
    if not closer:
        node.value, node.end = _DECODER.raw_decode(text, at)
        return node
    if depth > _MAX_DEPTH:
        _fail(text, at, "less nesting")
    at = skip_gap(text, at + 1)
    while not text.startswith(closer, at):
        if closer == "}":
            child = _member(text, at, depth + 1)
        else:
            child = _value(text, at, depth + 1)
            child.key = len(node.children)
        node.children.append(child)
        at = skip_gap(text, child.end)
        if text.startswith(",", at):
            child.comma, at = at, skip_gap(text, at + 1)
        elif not text.startswith(closer, at):
            _fail(text, at, f"',' or '{closer}'")
    members = {each.key: each.value for each in node.children}
    node.value, node.end = members if closer == "}" else list(members.values()), at + 1
    return node


@lru_cache(maxsize=4)  # one file is asked several questions, and Claude Code's can have megabytes
def parse(text: str) -> Node | None:
    """The top object, or None if there are only comments and spaces. Raises ValueError."""
    start = skip_gap(text, 0)
    if start == len(text):
        return None
    if text[start] != "{":
        _fail(text, start, "an object")
    root = _value(text, start, 0)
    if (rest := skip_gap(text, root.end)) < len(text):
        _fail(text, rest, "the end of the file")
    return root


def get(text: str, route: Route = ()) -> Any:
    """The value at `route`, or None. It is shared between callers, so do not change it."""
    root = parse(text)
    node = root.find(route) if root else None
    return node.value if node else None
