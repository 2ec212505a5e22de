"""The scopes of one file, and what a name means in each, as far as the file itself can tell."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from memlib.code.languages.rules import (
    BARE,
    CALL,
    DEFINED,
    INSTANCE,
    LOCALS,
    NAME,
    THIS,
    TYPES,
    UNKNOWN,
    WITHIN,
    Expression,
    Language,
    text_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

NOTHING: Expression = (UNKNOWN, "")
MAX_STEPS = 24
# How far a binding is trusted. Of a name's bindings, only the most trusted count.
ASSIGNED, DECLARED, IMPORTED, DEFINITION = range(4)

RESULT = "<result>"  # what a function returns is bound to this name
MEMBERED = TYPES | {"owner"}

_DOTTED = re.compile(rb"[\w.]{1,100}")
_MAX_DOTTED_NAMES = 50_000
_dotted_names: dict[str, dict[bytes, Expression]] = {}  # for each language


class Scope:
    __slots__ = (
        "bases", "captures", "end", "generics", "hidden", "home", "kind", "label", "name", "names", "origin", "owner",
        "parent", "prefix", "start",
    )  # fmt: skip

    def __init__(self, kind: str, start: int, end: int, captures: dict[str, list[Node]]) -> None:
        self.kind, self.start, self.end, self.captures = kind, start, end, captures
        self.parent: Scope | None = None
        self.home = self  # where its names are bound: a variable has none of its own
        self.names: dict[str, list[Binding]] = {}
        self.bases: list[Expression] = []
        self.generics: tuple[str, ...] = ()
        self.label = ""  # a definition's name as written
        self.name = ""  # and in full
        self.prefix = ""  # of the full names of what it holds
        self.origin = ""  # the symbol to which its uses belong
        self.owner: Expression | None = None
        self.hidden = False  # it is local, though its full name may not show that

    def bind(self, name: str, trust: int, value: Expression | Scope | None, where: Scope) -> None:
        """A value of None, such as a null, only says that the name lives here."""
        self.home.names.setdefault(name, []).append((trust, value, where))


Binding = tuple[int, Expression | Scope | None, Scope]


def _child(node: Node, which: str | int) -> Node | None:
    if isinstance(which, str):
        return node.child_by_field_name(which)
    children = [child for child in node.named_children if not child.is_extra]
    return children[which] if -len(children) <= which < len(children) else None


def expression_reader(language: Language, data: bytes) -> Callable[[Node], Expression]:
    """Most expressions are like `a.b.c`, and read the same wherever they stand, so each is read once."""
    known = _dotted_names.setdefault(language.name, {})
    if len(known) > _MAX_DOTTED_NAMES:
        known.clear()
    plain = language.names | language.members.keys()

    def read(node: Node) -> Expression:
        if node.type not in plain:
            try:
                return read_expression(node, language)
            except RecursionError:  # a language's own readers call one another
                return NOTHING
        text = data[node.start_byte : node.end_byte]
        if expression := known.get(text):
            return expression
        expression = read_expression(node, language)
        if _DOTTED.fullmatch(text) and expression == (NAME, *text.decode().split(".")):
            known[text] = expression
        return expression

    return read


def read_expression(node: Node | None, language: Language) -> Expression:
    steps: Expression = ()
    for _ in range(MAX_STEPS):
        if node is None:
            break
        kind = node.type
        if kind in language.names:
            return (NAME, text_of(node), *steps)
        if kind in language.special and (whole := language.special[kind](node)):
            return whole + steps
        if kind in language.members:
            receiver, member = language.members[kind]
            name = _child(node, member)
            steps = (language.spellings.get("member", text_of)(name) if name else "", *steps)
            node = _child(node, receiver)
            if node is None:
                return (NAME, *steps)
        elif kind in language.operations:
            operand, after = language.operations[kind]
            node, steps = _child(node, operand), after + steps
        else:
            return language.constants.get(kind, NOTHING) + steps
    return NOTHING


class Meanings:
    """Rewrites expressions so that they no longer depend on where in the file they stand."""

    def __init__(self, language: Language) -> None:
        self._implicit_this, self._members_in_body = language.implicit_this, language.members_in_body
        self._sided_methods = language.sided_methods
        self._known: dict[tuple[Scope, str], Expression] = {}
        self._depth = 0

    def holder(self, name: str, start: Scope) -> Scope | None:
        scope: Scope | None = start.home
        while scope is not None:
            # A type's members are not in scope in its methods, except through an implicit `this`.
            if name in scope.names and (
                scope.kind not in MEMBERED
                or name in scope.generics
                or (self._members_in_body and (scope is start.home or self._implicit_this))
            ):
                return scope
            scope = scope.parent
        return None

    def is_local(self, name: str, scope: Scope) -> bool:
        holder = self.holder(name, scope)
        return holder is not None and any(trust < IMPORTED for trust, _, _ in holder.names[name])

    def rewrite(self, expression: Expression, scope: Scope) -> tuple[Expression, bool]:
        """Also whether its head names something itself, as a local variable does not."""
        head = expression[0]
        if head == BARE:
            is_local = self.is_local(expression[1], scope)
            start = (NAME, expression[1]) if is_local else (THIS, "", expression[1], CALL)
            return self.rewrite(start + expression[2:], scope)
        if head == THIS:
            if self._sided_methods and len(expression) > 2 and type_around(scope) is None:
                return (NAME, *expression[2:]), False  # outside any type, methods are functions
            return self.this(scope) + expression[2:], False
        if head == LOCALS:
            return (DEFINED, scope.origin, LOCALS, *expression[2:]) if scope.origin else NOTHING, False
        if head != NAME:
            return expression, True
        name = expression[1]
        holder = self.holder(name, scope)
        if holder is None or holder.parent is None or holder.kind in MEMBERED:
            if self._implicit_this and (context := self._context(scope)):
                return (WITHIN, context, *expression[1:]), True
            if holder is None or holder.parent is None:
                return expression, True
        bindings = holder.names[name]
        named = bindings[0][0] >= IMPORTED or bindings[-1][0] >= IMPORTED
        return self.value(holder, name) + expression[2:], named

    def value(self, holder: Scope, name: str) -> Expression:
        key = (holder, name)
        if key not in self._known:
            self._known[key] = NOTHING  # for a name that is defined by itself
            if self._depth < MAX_STEPS:
                self._depth += 1
                self._known[key] = self.agreed(holder.names.get(name, []))
                self._depth -= 1
        return self._known[key]

    def agreed(self, bindings: list[Binding]) -> Expression:
        if not bindings:
            return NOTHING
        best = bindings[0][0] if len(bindings) == 1 else max(binding[0] for binding in bindings)
        found = None
        for trust, value, where in bindings:
            if trust != best or value is None:
                continue
            meaning = (DEFINED, value.name) if isinstance(value, Scope) else self.rewrite(value, where)[0]
            if trust >= IMPORTED:
                return meaning
            if found not in (None, meaning) or len(meaning) > MAX_STEPS:
                return NOTHING
            found = meaning
        return found or NOTHING

    def this(self, start: Scope) -> Expression:
        scope = type_around(start)
        if scope is None:
            return NOTHING
        if self._sided_methods:
            return _sided_this(start, scope)
        if scope.owner is None:
            return (DEFINED, scope.name, INSTANCE)
        if scope.owner[0] != NAME or scope.parent is None:
            return NOTHING
        return self.rewrite(scope.owner, scope.parent)[0]

    def _context(self, start: Scope) -> str:
        scope: Scope | None = start
        while scope is not None:
            if scope.kind in MEMBERED or scope.kind == "module":
                return scope.prefix[:-1]
            if scope.owner is not None:
                return scope.name.rpartition(".")[0]
            scope = scope.parent
        return ""


def _sided_this(start: Scope, around: Scope) -> Expression:
    """The type itself in its body and its static methods. A block in its body may be run on anything."""
    scope, in_block = start, False
    while scope is not around and scope.kind != "function" and scope.parent is not None:
        scope, in_block = scope.parent, in_block or scope.kind == "scope.closure"
    if scope is around:
        return NOTHING if in_block else (DEFINED, around.name)
    return (DEFINED, around.name) if "static" in scope.captures else (DEFINED, around.name, INSTANCE)


def type_around(start: Scope) -> Scope | None:
    """The scope that says what `this` is: a type, or something with an owner."""
    scope: Scope | None = start
    while scope is not None and scope.kind != "scope.function" and "detached" not in scope.captures:
        if scope.kind in TYPES or scope.owner is not None:
            return scope
        scope = scope.parent
    return None
