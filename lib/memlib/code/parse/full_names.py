"""The full names of a file's definitions, of which no two are alike."""

from __future__ import annotations

from memlib.code.languages.rules import INSTANCE, NAME
from memlib.code.parse.scopes import Scope


def name_scopes(scopes: list[Scope]) -> None:
    """Outer definitions go first, so that a local one of the same full name is the one to be numbered."""
    children: dict[Scope | None, list[Scope]] = {}
    for scope in scopes:
        children.setdefault(scope.parent, []).append(scope)
    taken: dict[str, Scope | None] = {}
    queue = children[None]
    for parent in queue:
        for scope in children.get(parent, ()):
            _name(scope, parent, taken)
            queue.append(scope)


def _name(scope: Scope, parent: Scope, taken: dict[str, Scope | None]) -> None:
    prefix = parent.prefix
    if scope.owner is not None and scope.owner[0] == NAME:
        prefix += "".join(f"{step}." for step in scope.owner[1:] if step != INSTANCE)
    scope.prefix, scope.origin = prefix, parent.origin
    if not scope.label:
        return
    scope.hidden = parent.home.kind.startswith("scope")
    place = parent.home if scope.hidden else None
    name, number = prefix + scope.label, 1
    while taken.setdefault(name, place) is not place:
        number += 1
        name = f"{prefix}{scope.label}#{number}"
    scope.name = name
    if scope.kind != "variable":
        scope.prefix = name + "."
    if scope.kind != "declared":
        scope.origin = name
