"""Leaving out the patterns of a query that cannot match a tree. Compiling one costs up to 10 ms."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_TOKEN = r"""(?s);[^\n]*|"(?:[^"\\]|\\.)*"|[][()?*+]|#[^\s()]+|[^][()?*+";\s]+"""
_OPENING = ("(", "[")
_ANY = ""


class Pattern:
    """A node, a group of siblings or a list of alternatives, with those in it. Its `text` is set at the top level."""

    def __init__(self, opening: str) -> None:
        self.opening = opening
        self.kind = _ANY
        self.parts: list[Pattern] = []
        self.optional = False
        self.captures: list[str] = []  # of this part itself; those that a predicate compares
        self.text = ""

    def all_captures(self) -> set[str]:
        return set(self.captures).union(*(part.all_captures() for part in self.parts))

    def sure_captures(self) -> set[str]:
        """Those that every match has."""
        if self.optional or self.kind.startswith("#"):
            return set()
        parts = [] if self.opening == "[" else self.parts
        return set(self.captures).union(*(part.sure_captures() for part in parts))


def patterns_in(query: str) -> list[Pattern]:
    top = Pattern("(")
    around, starts, previous = [top], [], ""
    start = None  # of a pattern at the top level, which may be its field
    for match in re.finditer(_TOKEN, query):
        token, inner = match[0], around[-1]
        if token[0] == ";":
            continue
        if token in (")", "]"):
            around.pop()
        elif token in ("?", "*", "+"):
            inner.parts[-1].optional = token != "+"
        elif token[0] == "@":
            (inner if inner.kind.startswith("#") else inner.parts[-1]).captures.append(token[1:])
        elif previous == "(" and token not in _OPENING and token[0] not in '".' and token[-1] != ":":
            inner.kind = token
        else:
            if inner is top and start is None:
                start = match.start()
            if token in _OPENING or token[0] == '"' or token == "_":
                inner.parts.append(Pattern(token))
                if token in _OPENING:
                    around.append(inner.parts[-1])
                if inner is top:
                    starts.append(start)
                    start = None
        previous = token
    for pattern, first, last in zip(top.parts, starts, [*starts[1:], None], strict=False):
        pattern.text = query[first:last]
    return top.parts


class Shape:
    """Which kinds of node a tree has, and which of them stand directly in which."""

    def __init__(self, grammar: Language, root: Node, source: bytes) -> None:
        self._grammar, self._source = grammar, source
        self._children: dict[str, set[str]] = defaultdict(set)
        waiting = [root]
        for node in waiting:
            if children := node.named_children:
                waiting += children
                kinds = self._children[node.type]
                for child in children:
                    kinds.add(child.type)
        self._children[_ANY] = {root.type}.union(*self._children.values())

    def may_match(self, pattern: Pattern) -> bool:
        """False only where it surely does not. Fields, order, marks and most predicates are not looked at."""
        return self._fits(pattern, _ANY, pattern.sure_captures())

    def _fits(self, pattern: Pattern, parent: str, captures: set[str]) -> bool:
        if pattern.optional:
            return True
        if pattern.opening == "[":
            return any(self._fits(part, parent, captures) for part in pattern.parts)
        if pattern.kind in ("#eq?", "#any-of?") and pattern.parts and pattern.captures[0] in captures:
            words = [part.opening[1:-1].encode() for part in pattern.parts]
            return any(word in self._source or b"\\" in word for word in words)
        if self._is_plain(pattern.kind):
            if pattern.kind not in self._children[parent]:
                return False
            parent = pattern.kind
        elif pattern.kind:
            parent = _ANY
        return all(self._fits(part, parent, captures) for part in pattern.parts)

    def _is_plain(self, kind: str) -> bool:
        """Not a wildcard, a supertype or a predicate."""
        number = kind.islower() and self._grammar.id_for_node_kind(kind, True)
        return bool(number and self._grammar.node_kind_is_visible(number))
