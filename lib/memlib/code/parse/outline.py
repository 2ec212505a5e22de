"""The scopes of one file, built from its matches, with the names that each binds and uses."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from memlib.code.languages.rules import (
    BARE,
    CALL,
    CONTRACTS,
    DEFAULT,
    DEFINED,
    EXPORTED,
    INSTANCE,
    ITEM,
    MODULE,
    STAR,
    THIS,
    TYPE,
    TYPES,
    Expression,
    Language,
)
from memlib.code.parse.full_names import name_scopes
from memlib.code.parse.matches import BINDS, OPENS, Captures, Event, Matches
from memlib.code.parse.scopes import (
    ASSIGNED,
    DECLARED,
    DEFINITION,
    IMPORTED,
    MEMBERED,
    NOTHING,
    RESULT,
    Meanings,
    Scope,
    expression_reader,
    type_around,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_TYPE_LENGTH = 500
_SPAN = 1 << 32  # beyond any offset, so that one number orders ranges by start, and then outer first
_OUTER = ("file", "module")
_USES = {"call": "calls", "reference": "references"}


@lru_cache(maxsize=4096)
def _read_type(read: Callable[[str], Expression | None], text: str) -> Expression:
    return (read(text) if len(text) <= _MAX_TYPE_LENGTH else None) or NOTHING


class Outline:
    def __init__(self, language: Language, matches: Matches, data: bytes) -> None:
        self.language, self._data = language, data
        self._read = expression_reader(language, data)
        self.meanings = Meanings(language)
        self.file = Scope("file", 0, len(data) + 1, {})
        self.scopes = [self.file]
        self.uses: list[tuple[Scope, str, Expression, int]] = []
        self.stars: list[tuple[Expression, Scope]] = []
        self.exported: dict[str, tuple[Expression | Scope, Scope]] = {}
        self.public: list[str] = []
        self._export_marks = matches.export_marks
        self._late: list[tuple[str, Captures, Scope]] = []
        self._outer: list[tuple[str, Scope]] = []
        self._hoisted: list[tuple[str, Scope]] = []
        self._places, self._scope_after = [-_SPAN], [self.file]  # where each scope was opened
        self._sweep(matches.events)
        self._place_uses(matches.uses)
        self._hoist()
        self._hand_outwards()
        name_scopes(self.scopes)
        self._bind_late()
        self.owners = [scope for scope in self.scopes if scope.kind == "owner"]

    def close(self) -> None:
        """Without its cycles, a file's tree is freed at once and needs no garbage collector."""
        for scope in self.scopes:
            del scope.home, scope.names

    def _sweep(self, events: list[Event]) -> None:
        scope = self.file
        for start, negative_end, action, role, captures in events:
            while start >= scope.end and scope.parent is not None:
                scope = scope.parent
            if action == OPENS:
                if "after" in captures:
                    scope = self._bind_onwards(start, captures, scope)
                else:
                    scope = self._open(role, start, -negative_end, captures, scope)
                self._places.append(start * _SPAN + negative_end)
                self._scope_after.append(scope)
            elif action == BINDS:
                self._bind(role, captures, scope)
            elif role.startswith("export"):
                self._export(role, captures, scope)
            else:
                self._note(role, captures, scope)

    def _place_uses(self, uses: list[tuple[str, Captures]]) -> None:
        read, places, scope_after = self._read, self._places, self._scope_after
        for role, captures in uses:
            node = captures[role][0]
            start, end = node.byte_range
            scope = scope_after[bisect_right(places, start * _SPAN - end) - 1]
            while start >= scope.end and scope.parent is not None:
                scope = scope.parent
            if "receiver" in captures:
                used = (*read(captures["receiver"][0]), self._spell(role, captures))
            elif "type" in captures:
                used = self._named_type(node, role)
            else:
                used = read(node)
            if used[0] == BARE and len(used) == 2:
                if self.meanings.is_local(used[1], scope):
                    continue
                used = (THIS, "", used[1])
            kind = _USES[role]
            if "arguments" in captures:
                kind += "(" + ",".join(self.language.read_arguments(captures["arguments"][0]))
            self.uses.append((scope, kind, used, end - 1))

    def _open(self, role: str, start: int, end: int, captures: Captures, parent: Scope) -> Scope:
        if not _is_held(captures, parent):
            node, role = captures[role], "scope.closure" if "arrow" in captures else "scope.function"
            captures = {role: node}
        family, _, kind = role.partition(".")
        label = self._spell("name", captures) or self._spell("name.unbound", captures)
        if family == "scope":
            kind = "owner" if kind == "owner" else role
        elif not label or (kind in ("variable", "object") and self._bind_if_local(label, captures, parent)):
            return parent
        scope = Scope("declared" if family == "declaration" else kind, start, end, captures)
        captures["node"] = captures[role]
        scope.parent, scope.label = parent, label
        if kind == "variable":
            scope.home = parent.home
        if "owner" in captures:
            scope.owner = _read_type(self.language.read_type, self._spell("owner", captures))
        elif label and "name" in captures:
            self._bind_definition(scope, parent)
        if mark := self._export_marks.get(captures[role][0].byte_range):
            self._export_definition(mark, scope, parent)
        if "base" in captures:
            self._note("base", captures, scope)
        if "returns" in captures:
            self._note("returns", captures, scope)
        if "result" in captures:
            self._note("result", captures, scope)
        self.scopes.append(scope)
        return scope

    def _spell(self, capture: str, captures: Captures) -> str:
        if capture not in captures:
            return ""
        return self.language.spellings.get(capture, self._text)(captures[capture][0])

    def _text(self, node: Node) -> str:
        """Quicker than asking the node."""
        return self._data[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def _bind_definition(self, scope: Scope, parent: Scope) -> None:
        if scope.kind == "variable":
            parent.bind(scope.label, *self._value(scope.captures), parent)
        else:
            parent.bind(scope.label, DEFINITION, scope, parent)

    def _export_definition(self, mark: str, scope: Scope, parent: Scope) -> None:
        if parent.home.kind != "module":
            self.exported[DEFAULT if mark.endswith("default") else EXPORTED + scope.label] = (scope, parent)

    def _bind_if_local(self, name: str, captures: Captures, scope: Scope) -> bool:
        trust, value = self._value(captures)
        if _is_import(value):
            trust = IMPORTED
        elif scope.home.kind in _OUTER:
            return False
        scope.bind(name, trust, value, scope)
        return True

    def read_type(self, node: Node) -> Expression:
        return _read_type(self.language.read_type, self._text(node))

    def _named_type(self, node: Node, role: str) -> Expression:
        """A container of a type refers to that type, but making one does not call it."""
        instance = self.read_type(node)
        if INSTANCE not in instance or (role == "call" and instance[-1] != INSTANCE):
            return NOTHING
        return instance[: instance.index(INSTANCE)]

    def _value(self, captures: Captures) -> tuple[int, Expression | None]:
        if declared := self._spell("type", captures):
            return DECLARED, _read_type(self.language.read_type, declared)
        if "item" in captures:
            return ASSIGNED, (*self._read(captures["item"][0]), ITEM)
        for name, nodes in captures.items():
            if name.startswith("value"):
                if nodes[0].type in self.language.nulls:
                    return ASSIGNED, None
                value = self._read(nodes[0])
                if "member" in captures:
                    value += (self._text(captures["member"][0]),)
                return ASSIGNED, value if name == "value" else (*value, name.partition(".")[2], CALL)
        # A declaration without a value leaves it to the assignments; a parameter could be anything.
        return ASSIGNED, None if "definition.variable" in captures or "unset" in captures else NOTHING

    def _bind(self, role: str, captures: Captures, scope: Scope) -> None:
        name = self._spell(role, captures)
        if "generic" in captures:
            scope.generics += (name,)
        if role == "variable":
            trust, value = self._value(captures)
            if _is_held(captures, scope):
                scope.bind(name, IMPORTED if _is_import(value) else trust, value, scope)
            if "field" in captures:
                self._late.append(("field", captures, scope))
        elif role in ("assigned", "field"):
            self._late.append((role, captures, scope))
        elif scope.owner is not None or (scope.parent is not None and scope.parent.kind in MEMBERED):
            scope.bind(name, DECLARED, (THIS, "") if role == "self" else (THIS, "", TYPE), scope)
        else:
            scope.bind(name, ASSIGNED, NOTHING, scope)

    def _bind_onwards(self, start: int, captures: Captures, scope: Scope) -> Scope:
        """The rest of the block becomes a scope, which the names of one declaration share."""
        if scope.start != start:
            rest = Scope("scope", start, scope.end, {})
            rest.parent, scope = scope, rest
            self.scopes.append(rest)
        scope.bind(self._text(captures["variable"][0]), *self._value(captures), scope.parent or scope)
        return scope

    def _hoist(self) -> None:
        """A `var` in a block belongs to the function around it."""
        for name, scope in self._hoisted:
            block = function = self.meanings.holder(name, scope)
            while function is not None and function.kind == "scope":
                function = function.parent
            if block and function and function is not block and function.home.kind not in _OUTER:
                function.home.names.setdefault(name, []).extend(block.names.pop(name))

    def _hand_outwards(self) -> None:
        for name, scope in self._outer:
            if own := scope.names.pop(name, None):
                (self.meanings.holder(name, scope) or scope).names.setdefault(name, []).extend(own)

    def _bind_late(self) -> None:
        """These need to know every declaration, even those below them."""
        for role, captures, scope in self._late:
            name = self._spell(role, captures)
            if role == "assigned":
                holder = self.meanings.holder(name, scope)
            elif "receiver" not in captures or self._is_this(self._text(captures["receiver"][0]), scope):
                holder = type_around(scope)
            else:
                continue
            if holder is not None and (role == "assigned" or holder.kind in TYPES):
                holder.bind(name, *self._value(captures), scope)

    def _is_this(self, name: str, scope: Scope) -> bool:
        holder = self.meanings.holder(name, scope)
        return holder is not None and holder.names[name][0][1] in ((THIS, ""), (THIS, "", TYPE))

    def _export(self, role: str, captures: Captures, scope: Scope) -> None:
        node = captures[role][0]
        value = self._read(captures.get("value", [node])[0])
        if value != NOTHING:
            key = EXPORTED + self._text(node) if role == "export" else DEFAULT
            self.exported.setdefault(key, (value, scope))
            if role == "export.whole":
                self.stars.append((value, scope))

    def _note(self, role: str, captures: Captures, scope: Scope) -> None:
        node = captures[role][0]
        if role == "import":
            self._import(node, scope)
        elif role == "outer":
            self._outer.append((self._text(node), scope.home))
        elif role == "hoisted":
            self._hoisted.append((self._text(node), scope))
        elif role == "contracts":
            scope.bases.append(CONTRACTS)
        elif role == "public":
            self.public.append(self._spell(role, captures).strip("\"'"))
        elif role == "doc":
            scope.captures["doc"] = [node]
        elif role == "base":
            self._inherit(captures, scope)
        elif role == "returns":
            if declared := self._spell(role, captures):
                scope.bind(RESULT, DECLARED, _read_type(self.language.read_type, declared), scope)
        elif node.type not in self.language.nulls and not node.is_extra:
            function = scope
            while function.kind == "scope" and function.parent is not None:
                function = function.parent
            function.bind(RESULT, ASSIGNED, self._read(node), scope)

    def _inherit(self, captures: Captures, scope: Scope) -> None:
        node = captures["base"][0]
        base = self.read_type(node)
        base = base[:-1] if base[-1] == INSTANCE else base
        if "mixin" not in captures:
            scope.bases.append(base)
        elif scope.kind in TYPES:
            scope.bases.insert(0, (*base, TYPE) if "static" in captures else base)
        else:
            return
        self.uses.append((scope, "extends", base, node.start_byte))

    def _import(self, node: Node, scope: Scope) -> None:
        for name, value in self.language.read_import(node):
            if value[0] != DEFINED:
                self.uses.append((scope, "imports", value, node.start_byte))
            if name == STAR:
                self.stars.append((value, scope))
            elif name.startswith(EXPORTED):
                self.exported[name] = (value, scope)
            elif name:
                scope.bind(name, IMPORTED, value, scope)


def _is_held(captures: Captures, scope: Scope) -> bool:
    """What is in an object literal has a name only if that object is a symbol."""
    return "holder" not in captures or captures["holder"] == scope.captures.get("body")


def _is_import(value: Expression | None) -> bool:
    """As is `require("a").b`."""
    return value is not None and value[0] == MODULE and CALL not in value and INSTANCE not in value
