"""The matches of a language's query, by role. Those that bind names are in the order of the text."""

from __future__ import annotations

from collections.abc import Collection
from operator import itemgetter
from typing import TYPE_CHECKING

from memlib.code.languages.rules import Language

if TYPE_CHECKING:
    from tree_sitter import Node

Captures = dict[str, list["Node"]]
Event = tuple[int, int, int, str, Captures]  # its start, its end negated, its action and its role
OPENS, BINDS, NOTES = range(3)

# Of the patterns that bind one node, the first of these roles wins.
_BINDERS = ("self", "self.type", "variable", "assigned", "field")
_NOTES = ("import", "base", "contracts", "outer", "hoisted", "returns", "result", "doc", "public")
_EXPORTS = ("export", "export.default", "export.whole", "exported", "exported.default")
_ROLES = (*_BINDERS, "call", "reference", *_NOTES, *_EXPORTS)


class Matches:
    def __init__(self, language: Language, found: list[tuple[int, Captures]], file_end: int) -> None:
        self._language = language
        self.uses: list[tuple[str, Captures]] = []  # most matches; they bind nothing, so need no order
        self.remarks: list[Node] = []
        self.export_marks: dict[tuple[int, int], str] = {}
        self.events = self._in_order(self._binding(found), file_end)

    def _binding(self, found: list[tuple[int, Captures]]) -> list[tuple[int, str, Captures]]:
        others = []
        roles: dict[int, str] = {}
        refine = self._language.refine
        for pattern, captures in found:
            role = roles[pattern] if pattern in roles else roles.setdefault(pattern, _role(captures))
            if "remark" in captures:
                self.remarks.append(captures["remark"][0])
            if refine and "_refine" in captures:
                captures = refine(captures)
            if role not in captures:
                continue
            if role in ("call", "reference"):
                self.uses.append((role, captures))
            else:
                others.append((pattern, role, captures))
        return sorted(others, key=itemgetter(0))

    def _in_order(self, binding: list[tuple[int, str, Captures]], file_end: int) -> list[Event]:
        """Outer before inner."""
        events = []
        merged: dict[tuple[int, int, bool], tuple[str, Captures]] = {}
        for _, role, captures in binding:
            start, end = captures[role][0].byte_range
            is_scope = role.startswith(("de", "scope"))
            if is_scope or role in _BINDERS:
                key = (start, end, is_scope)
                merged[key] = _merge(merged[key], role, captures) if key in merged else (role, captures)
            elif role.startswith("exported"):
                self.export_marks[start, end] = role
            else:
                events.append((start, -end, NOTES, role, captures))
        literals = {found["function"][0].byte_range for _, found in merged.values() if "function" in found}
        wraps = self._language.wrappers or self._language.preludes
        for (start, end, is_scope), (role, captures) in merged.items():
            if literals and role.startswith("scope") and (start, end) in literals:
                continue
            if is_scope and wraps and role != "definition.variable":
                start = self._wrapped_start(captures[role][0])
            if "after" in captures:
                events.append((captures["after"][0].end_byte, -file_end, OPENS, role, captures))
            else:
                events.append((start, -end, OPENS if is_scope else BINDS, role, captures))
        events.sort(key=itemgetter(0, 1, 2))
        return events

    def _wrapped_start(self, node: Node) -> int:
        while (parent := node.parent) is not None and parent.type in self._language.wrappers:
            if (before := node.prev_named_sibling) is not None and before.type == node.type:
                break  # as in `const a = 1, b = 2`, where the start is the first one's
            node = parent
        while (before := node.prev_sibling) is not None and before.type in self._language.preludes:
            node = before
        return node.start_byte


def concerns_definitions(captures: set[str]) -> bool:
    """Whether a pattern with these captures can change a definition's name, extent, doc or fingerprint."""
    return _role(captures) not in _ROLES or not captures.isdisjoint(("remark", "doc", "after", "function"))


def _role(captures: Collection[str]) -> str:
    for name in captures:
        if name.startswith(("definition.", "declaration.", "scope")):
            return name
    return next((role for role in _ROLES if role in captures), "")


def _merge(earlier: tuple[str, Captures], role: str, captures: Captures) -> tuple[str, Captures]:
    first, found = earlier
    replaces = first.startswith("scope") and role.startswith("de")
    if first in _BINDERS and _BINDERS.index(role) < _BINDERS.index(first):
        replaces = True
    return role if replaces else first, captures | found
