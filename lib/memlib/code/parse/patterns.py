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
        self.captures: set[str] = set()
        self.text = ""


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
            top.parts[-1].captures.add(token[1:])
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

    def __init__(self, grammar: Language, root: Node) -> None:
        self._grammar = grammar
        self._children: dict[str, set[str]] = defaultdict(set)
        waiting = [root]
        for node in waiting:
            if children := node.named_children:
                waiting += children
                kinds = self._children[node.type]
                for child in children:
                    kinds.add(child.type)
        self._children[_ANY] = {root.type}.union(*self._children.values())

    def may_match(self, pattern: Pattern, parent: str = _ANY) -> bool:
        """False only where it surely does not. Fields, order, marks and predicates are not looked at."""
        if pattern.optional:
            return True
        if pattern.opening == "[":
            return any(self.may_match(part, parent) for part in pattern.parts)
        if self._is_plain(pattern.kind):
            if pattern.kind not in self._children[parent]:
                return False
            parent = pattern.kind
        elif pattern.kind:
            parent = _ANY
        return all(self.may_match(part, parent) for part in pattern.parts)

    def _is_plain(self, kind: str) -> bool:
        """Not a wildcard, a supertype or a predicate."""
        number = kind.islower() and self._grammar.id_for_node_kind(kind, True)
        return bool(number and self._grammar.node_kind_is_visible(number))
