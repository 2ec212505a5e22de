"""The members of a type: its own, those of its other parts and its ancestors, and extension methods."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from memlib.code.facts import Project
from memlib.code.languages.rules import (
    CONTAINER,
    CONTRACTS,
    EXTENSION,
    HEIR,
    INSTANCE,
    NAME,
    OF_INSTANCE,
    OF_TYPE,
    SUPER,
    TYPE,
    TYPES,
    UNKNOWN,
    Expression,
    Language,
)
from memlib.code.resolve.values import FOREIGN, MAX_DEPTH, MODULE_FILES, Value, foreign

_IMPLEMENTED = "implemented"  # in a lineage, what follows gives no initialiser


class Names(Protocol):
    """What `Members` asks of the `Lookup` that owns it."""

    depth: int

    def export(self, path: str, key: str) -> Any: ...
    def evaluate(self, path: str, expression: Expression | None) -> Value | None: ...
    def definition(self, path: str, key: str, hidden: bool = False) -> Value | None: ...
    def home(self, path: str, key: str) -> str: ...
    def is_kin(self, path: str) -> bool: ...
    def settle(self, value: Value | None) -> Value | None: ...
    def unwrap(self, value: Value | None) -> Value | None: ...


class Members:
    def __init__(self, lookup: Names, path: str, language: Language, project: Project) -> None:
        self._lookup, self._path, self._language, self._project = lookup, path, language, project
        self._lineages: dict[tuple[str, str], list[Value]] = {}
        self._all_bases: dict[tuple[object, ...], list[tuple[str, Expression]]] = {}

    def first(self, value: Value, name: str) -> Value | None:
        return next(self.all(value, name), None)

    def all(self, value: Value, name: str) -> Iterator[Value]:
        """In the order in which they are searched."""
        if value.kind == MODULE_FILES:
            return
        if value.kind != CONTAINER:
            yield from self._inherited(value, name)
        if self._language.extension_methods and name:
            yield from self._extensions(value, name)

    def _inherited(self, value: Value, name: str) -> Iterator[Value]:
        language = self._language
        side = OF_TYPE if value.kind in TYPES else OF_INSTANCE
        for owner in self.lineage(value)[value.kind == SUPER :]:
            if owner.kind == FOREIGN:
                return  # it may well have a member of this name
            if owner.kind == _IMPLEMENTED:
                if name in language.initialisers:
                    return
                continue
            own_name = owner.name.rpartition(".")[2]
            if "" in language.initialisers and name == own_name:
                yield owner  # and not its initialiser
                return
            for found in self._own_members(owner, name or own_name):
                if not found.sides or found.sides & side:
                    yield found
            if language.sided_methods and side == OF_TYPE:
                yield from self._lent_to_type(owner, name)
            if name in language.initialisers and not language.inherits_initialisers:
                return

    def _lent_to_type(self, owner: Value, name: str) -> Iterator[Value]:
        """A mixin of the type itself gives it the methods that it would give an instance."""
        for path, base in self._bases(owner):
            if base[-1] == TYPE and (mixin := self._lookup.evaluate(path, (*base[:-1], INSTANCE))):
                yield from self._inherited(mixin, name)

    def _extensions(self, value: Value, name: str) -> Iterator[Value]:
        """Those of the type itself first, and last, for an instance of the project's types, those of any type."""
        visible = self._language.visible
        offered: dict[tuple[str, str] | None, list[Value]] = {}
        for file in visible(self._path, EXTENSION + name, self._project) if visible else ():
            for key, extended in self._lookup.export(file, EXTENSION + name):
                if method := self._lookup.definition(file, key):
                    offered.setdefault(self._identity(file, extended), []).append(method)
        if not offered:
            return
        owners = [value] if value.kind == CONTAINER else self.lineage(value)
        for owner in owners:
            yield from offered.get((owner.path, owner.name), ())
        if value.kind == INSTANCE:
            yield from offered.get(None, ())

    def _identity(self, path: str, instance: Expression) -> tuple[str, str] | None:
        """All containers are alike. None is a type parameter."""
        if instance[-1] == CONTAINER:
            return ("", "")
        if found := self._lookup.evaluate(path, instance):
            return (found.path, found.name)
        return None if instance[-1] == INSTANCE else ("", UNKNOWN)

    def _own_members(self, owner: Value, name: str) -> Iterable[Value]:
        if self._language.home:
            key = f"{owner.name}.{name}"
            if not self._project.files_exporting(key):
                return ()
            return filter(None, (self._lookup.definition(file, key) for file in self._parts(owner, key)))
        return filter(None, [self.own(owner, name)])

    def own(self, owner: Value, name: str) -> Value | None:
        key = f"{owner.name}.{name}"
        if (
            owner.kind in ("function", "method")
            and (self._lookup.export(owner.path, key) or ("",))[0] != "method"
        ):
            return None  # a function's locals are not its members
        found = self._lookup.definition(owner.path, key)
        if (found is None or found.kind == "declared") and self._language.open_types:
            return self._member_elsewhere(owner, name) or found
        return found

    def _member_elsewhere(self, owner: Value, name: str) -> Value | None:
        for written in dict.fromkeys([owner.name, owner.name.rpartition(".")[2]]):
            for file in self._project.files_exporting(f"{written}.{name}"):
                if self._lookup.export(file, f"{written}.{name}")[0] == "declared":
                    continue
                meant = self._lookup.evaluate(file, (NAME, written))
                if meant is not None and (meant.path, meant.name) == (owner.path, owner.name):
                    return self._lookup.definition(file, f"{written}.{name}")
        return None

    def lineage(self, value: Value) -> list[Value]:
        """A type, then its ancestors in the order in which they are searched: each after all its heirs."""
        key = (value.path, value.name)
        if key not in self._lineages:
            own = self._lineages[key] = [self._lookup.definition(*key, hidden=True) or value]
            if self._lookup.depth <= MAX_DEPTH:
                self._lookup.depth += 1
                ancestors = [
                    ancestor
                    for path, base in self._bases(value)
                    for ancestor in self._ancestors(path, value.name, base)
                ]
                if own[0].kind == "extension":
                    ancestors.append(foreign(value.name))
                self._lookup.depth -= 1
                last_first = dict.fromkeys(ancestor for ancestor in reversed(ancestors) if ancestor != own[0])
                self._lineages[key] = own + list(last_first)[::-1]
        return self._lineages[key]

    def _bases(self, heir: Value) -> list[tuple[str, Expression]]:
        """Each with the file that names it."""
        key = (heir.path, heir.name, heir.bases)
        if key in self._all_bases:
            return self._all_bases[key]
        bases = self._all_bases[key] = [(heir.path, base) for base in heir.bases]
        for file in self._parts(heir, HEIR + heir.name) if self._language.home else ():
            bases += [(file, base) for base in self._lookup.export(file, heir.name)[2] if file != heir.path]
        return bases

    def _ancestors(self, path: str, heir: str, base: Expression) -> list[Value]:
        if base == CONTRACTS:
            return [Value(_IMPLEMENTED, "", heir)]
        if base[-1] == TYPE and self._language.sided_methods:
            return []
        found = self._lookup.unwrap(self._lookup.settle(self._lookup.evaluate(path, base)))
        if found is not None and (found.kind in TYPES or found.kind in ("function", "type")):
            return self.lineage(found)
        outside = foreign(base[-1])
        return [] if outside.name in self._language.empty_bases else [outside]

    def _parts(self, owner: Value, key: str) -> Iterator[str]:
        """Of the files that hold a part of a type, those that export the key. The asking file goes first."""
        files = self._project.files_exporting(key)
        if self._path in files:
            files = list(dict.fromkeys([self._path, *files]))
        return (
            file
            for file in files
            if file == owner.path
            or (
                self._lookup.is_kin(file)
                and self._lookup.export(file, owner.name)
                and self._lookup.home(file, owner.name) == owner.path
            )
        )
