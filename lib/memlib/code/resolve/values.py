"""What an expression comes to."""

from __future__ import annotations

from typing import Any, NamedTuple

from memlib.code.languages.rules import TYPE_NAME, Expression, Parameter

MAX_DEPTH = 40  # of definitions that lead to others; each takes a few frames of the stack
HOLDERS = ("variable", "field", "property", "constant")
MODULE_FILES = "files"
FOREIGN = "foreign"  # a base from outside the project, or an instance of such a type


class Value(NamedTuple):
    kind: str  # a definition's kind, or MODULE_FILES, INSTANCE or SUPER
    path: str  # for a module, the file that names it
    name: str
    value: Expression | None = None  # what it holds or returns
    bases: tuple[Any, ...] = ()  # for a module, its files
    overloads: tuple[tuple[Parameter, ...], ...] = ()  # none if they are not known
    sides: int = 0


def foreign(name: str) -> Value:
    return Value(FOREIGN, "", name.removeprefix(TYPE_NAME))
