"""From a file's uses of names to edges. Where the target is not certain, there is no edge."""

from __future__ import annotations

from memlib.code import languages
from memlib.code.facts import ParsedFile, Project, Reference
from memlib.code.languages.rules import (
    CALL,
    CONTAINER,
    INSTANCE,
    METHOD,
    POINTER,
    SUPER,
    TYPE,
    TYPE_NAME,
    TYPES,
    UNKNOWN,
    WITHIN,
    Expression,
)
from memlib.code.resolve.lookup import Lookup
from memlib.code.resolve.overloads import chosen, fits
from memlib.code.resolve.values import FOREIGN, HOLDERS, MODULE_FILES, Value

CERTAIN = 1.0
BY_NAME = 0.3

_NO_SYMBOL = frozenset(
    {MODULE_FILES, CONTAINER, INSTANCE, SUPER, POINTER, FOREIGN, "field", "declared", "extension"}
)
_OPERATIONS = frozenset({CALL, INSTANCE, SUPER, TYPE})
# Built-in types have these, so they are not worth even a guess.
_COMMONPLACE = frozenset(dir(dict) + dir(list) + dir(set) + dir(str)) | frozenset(
    "read write close open match search group push map filter forEach then catch has set delete slice "
    "includes toString call apply bind test "
    "each empty? key? include? nil? any? size length first last fetch merge to_s to_a to_h inspect".split()
)

_Edge = tuple[str, str, float]  # its target, kind and confidence


def resolve_file(path: str, parsed: ParsedFile, project: Project) -> list[Reference]:
    resolver = _Resolver(path, parsed, project)
    known: dict[tuple[str, Expression, int], list[_Edge]] = {}
    references: dict[Reference, None] = {}
    for name, use, expression, written, line in parsed.uses:
        key = (use, expression, written)
        if key not in known:
            known[key] = resolver.edges(*key)
        for target, kind, confidence in known[key]:
            origin = f"{path}::{name}" if name and kind != "imports" else path
            if origin != target or kind == "calls":
                references[Reference(origin, target, kind, confidence, line)] = None
    # A base is in an argument list, and a callee may be in a place that is searched for references.
    stronger = {(edge.origin, edge.target, edge.line) for edge in references if edge.kind != "references"}
    return [
        edge
        for edge in references
        if edge.kind != "references" or (edge.origin, edge.target, edge.line) not in stronger
    ]


def _edge(value: Value | None, kind: str) -> list[_Edge]:
    if value is None or value.kind in _NO_SYMBOL:
        return []
    return [(f"{value.path}::{value.name}", kind, CERTAIN)]


def _is_namespace(value: Value | None, steps: Expression) -> bool:
    """As `Shop` is in Ruby's `Shop::Cart`, and in nearly every file of that project."""
    return value is not None and value.kind == "mixin" and bool(steps) and steps[0][:1].isupper()


class _Resolver:
    def __init__(self, path: str, parsed: ParsedFile, project: Project) -> None:
        self._path, self._project = path, project
        self._language = languages.by_name()[parsed.language]
        self._lookup = Lookup(path, parsed, self._language, project)

    def edges(self, use: str, expression: Expression, written: int) -> list[_Edge]:
        if expression[0] == UNKNOWN:
            return self._guess(expression[-1])
        if use == "imports":
            return self._imports(expression)
        lookup = self._lookup
        value = lookup.evaluate(self._path, expression)
        if use == "extends":
            return _edge(lookup.unwrap(lookup.settle(value)) or value, use)
        use, has_arguments, labels = use.partition("(")
        arguments = (labels.split(",") if labels else []) if has_arguments else None
        if use == "calls" and (has_arguments or self._language.home) and self._ends_in_name(expression):
            value = chosen(lookup.namesakes(self._path, expression), arguments, self._path)
        edges = self._calls(value, written, arguments) if use == "calls" else []
        if use == "calls" and value is None and written and self._is_on_untyped(expression):
            edges = self._guess(expression[-1])
        # Whatever else the expression names on its way, as `A` in `A.create()`.
        shortest = 3 if expression[0] == WITHIN else 2
        for length in range(
            max(shortest, len(expression) - written + 1), len(expression) + 1 - bool(has_arguments)
        ):
            if expression[length - 1] not in _OPERATIONS and expression[length : length + 1] != (CALL,):
                named = lookup.evaluate(self._path, expression[:length])
                if not _is_namespace(named, expression[length:]):
                    edges += self._mention(named, "references")
        return edges

    def _ends_in_name(self, expression: Expression) -> bool:
        return expression[-1] not in _OPERATIONS and not expression[-1].startswith(TYPE_NAME)

    def _is_on_untyped(self, expression: Expression) -> bool:
        """As a method is on a field that was set from an argument."""
        receiver = self._lookup.evaluate(self._path, expression[:-1]) if len(expression) > 3 else None
        return receiver is not None and receiver.kind in HOLDERS and receiver.value is None

    def _mention(self, value: Value | None, kind: str) -> list[_Edge]:
        """A C++ namespace belongs to no one file."""
        return [] if value and value.kind == "module" and self._language.implicit_this else _edge(value, kind)

    def _calls(self, named: Value | None, written: int, arguments: list[str] | None) -> list[_Edge]:
        lookup, language = self._lookup, self._language
        value = lookup.unwrap(lookup.settle(named))
        if value is not None and value.kind == INSTANCE:
            value = lookup.members.first(value, language.call_method) if language.call_method else None
        elif value is not None and (value.kind in TYPES or value.kind == SUPER):
            found = self._initialiser(value, arguments)
            if arguments is not None and fits(value, arguments):  # as a primary constructor may
                return _edge(value, "references" if found else "calls")
            if value.kind == SUPER:
                value = found or next(iter(lookup.members.lineage(value)[1:]), None)
                return _edge(value, "calls") if value and value.path else []
            value = found or value
        if value is not None and value.kind not in HOLDERS:
            return _edge(value, "calls")
        # A variable that holds some function is the nearest thing to it that has a name.
        return _edge(named, "calls") if written and named and named.kind == "variable" else []

    def _initialiser(self, value: Value, arguments: list[str] | None) -> Value | None:
        instance = value if value.kind == SUPER else value._replace(kind=INSTANCE)
        found = (
            each for name in self._language.initialisers for each in self._lookup.members.all(instance, name)
        )
        return chosen(found, arguments, self._path)

    def _imports(self, expression: Expression) -> list[_Edge]:
        """To the last module on the way, and to the symbol that is taken from it."""
        first = 3 if expression[0] == WITHIN else 2
        values = [
            self._lookup.evaluate(self._path, expression[:end]) for end in range(first, len(expression) + 1)
        ]
        modules = [value for value in values if value and value.kind == MODULE_FILES and value.bases]
        files = modules[-1].bases if modules else ()
        if self._language.modules_are_types and values[-1] and values[-1].kind != MODULE_FILES:
            files = (values[-1].path,)
        return [(file, "imports", CERTAIN) for file in files] + self._mention(values[-1], "imports")

    def _guess(self, name: str) -> list[_Edge]:
        """The only method of that name in the project."""
        if name in _COMMONPLACE or name in _OPERATIONS:
            return []
        files = self._project.files_exporting(METHOD + name)
        if len(files) != 1 or not self._lookup.is_kin(files[0]):
            return []
        methods = self._lookup.export(files[0], METHOD + name)
        return [(f"{files[0]}::{methods[0]}", "calls", BY_NAME)] if len(methods) == 1 else []
