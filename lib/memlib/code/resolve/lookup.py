"""Follows an expression through names, imports and results, across the files of a project."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from memlib.code import languages
from memlib.code.facts import ParsedFile, Project
from memlib.code.languages.rules import (
    ARROW,
    CALL,
    CONTAINER,
    DEFAULT,
    DEFINED,
    EXPORTED,
    INSTANCE,
    INTERNAL,
    ITEM,
    LOCALS,
    MODULE,
    NAME,
    POINTER,
    PUBLIC,
    STAR,
    SUPER,
    TYPE,
    TYPE_NAME,
    TYPES,
    UNKNOWN,
    WITHIN,
    Expression,
    Language,
)
from memlib.code.resolve.members import Members
from memlib.code.resolve.values import FOREIGN, HOLDERS, MAX_DEPTH, MODULE_FILES, Value, foreign

_NAMED_TYPES = TYPES | {"type", MODULE_FILES}


class Lookup:
    """It serves one file, since what it remembers must have been asked on that file's behalf."""

    def __init__(self, path: str, parsed: ParsedFile, language: Language, project: Project) -> None:
        self._path, self._exports, self._language, self._project = path, parsed.exports, language, project
        self._values: dict[tuple[str, Expression], Value | None] = {}
        self._entries: dict[tuple[str, str], Any] = {}
        self._homes: dict[tuple[str, str], str] = {}
        self.depth = 0
        self.members = Members(self, path, language, project)

    def export(self, path: str, key: str) -> Any:
        if path == self._path:
            return self._exports.get(key)
        if (path, key) not in self._entries:
            self._entries[path, key] = self._project.export(path, key)
        return self._entries[path, key]

    def evaluate(self, path: str, expression: Expression | None) -> Value | None:
        if expression is None:
            return None
        key = (path, expression)
        if key in self._values or self.depth > MAX_DEPTH:
            return self._values.get(key)
        self._values[key] = None  # which ends a cycle
        self.depth += 1
        if _is_head(expression):
            value = self._head(path, expression)
        else:
            value = self.evaluate(path, expression[:-1])
            if value and expression[-1] == CALL and (result := self._for_receiver(path, expression, value)):
                value = self.evaluate(path, result)
            else:
                value = value and self._step(value, expression[-1])
            if value is None and expression[-1] == INSTANCE and self._language.extension_methods:
                value = None if expression[0] == UNKNOWN else foreign(expression[-2])
        self.depth -= 1
        self._values[key] = value
        return value

    def _for_receiver(self, path: str, call: Expression, method: Value) -> Expression | None:
        """A result that comes from `this`, said of the receiver instead, which may be an heir."""
        owner, _, name = method.name.rpartition(".")
        result = method.value or ()
        if method.kind in HOLDERS or result[:3] != (DEFINED, owner, INSTANCE) or call[-2] != name:
            return None
        receiver = call[: -3 if call[-3] == SUPER else -2]
        if len(receiver) < (3 if call[0] == WITHIN else 2):
            return None
        value = self.settle(self.evaluate(path, receiver))
        if value is None or (value.kind != INSTANCE and value.kind not in TYPES):
            return None
        return receiver + result[3 if value.kind == INSTANCE else 2 :]

    def _head(self, path: str, expression: Expression) -> Value | None:
        head, argument = expression[:2]
        if expression[-1].startswith(TYPE_NAME) and head in (NAME, WITHIN):
            plain = (*expression[:-1], expression[-1].removeprefix(TYPE_NAME))
            return next((each for each in self.namesakes(path, plain) if each.kind in _NAMED_TYPES), None)
        if head == NAME:
            return self._name(path, argument)
        if head == DEFINED:
            return self.definition(path, argument, hidden=True)
        if head == MODULE:
            files = self._language.find_module(argument, path, self._project)
            module = Value(MODULE_FILES, path, argument, None, tuple(files))
            if files and self._language.modules_are_types:
                return self._declared_in(files[0], argument.rpartition(".")[2]) or module
            return module
        return self._within(path, argument, expression[2]) if head == WITHIN else None

    def definition(self, path: str, key: str, hidden: bool = False) -> Value | None:
        entry = self.export(path, key)
        if entry is None or (entry[3] and not hidden):
            return None
        if entry[0] == "alias":
            return self.evaluate(path, entry[1])
        if entry[0] == "declared":
            homes = [file for file in self._project.files_exporting(key) if self._defines(file, key)]
            if len(homes) > 1:
                homes = [file for file in homes if file.rpartition(".")[0] == path.rpartition(".")[0]]
            if len(homes) == 1:
                return self.definition(homes[0], key)
        if self._language.home and entry[0] in TYPES and not entry[3]:
            path = self.home(path, key)
            entry = self.export(path, key)
        return Value(entry[0], path, key, entry[1], entry[2], *entry[4:])

    def home(self, path: str, key: str) -> str:
        if (path, key) not in self._homes:
            home = self._language.home
            self._homes[path, key] = home(path, key, self._project) if home else path
        return self._homes[path, key]

    def _defines(self, path: str, key: str) -> bool:
        is_function = self.export(path, key)[0] in ("function", "method")
        return is_function and self.is_kin(path) and key not in (self.export(path, INTERNAL) or ())

    def is_kin(self, path: str) -> bool:
        """Languages that share an import rule can call each other."""
        return languages.of_path(path).find_module is self._language.find_module

    def _name(self, path: str, name: str) -> Value | None:
        if (entry := self.export(path, name)) and not entry[3]:
            return self.definition(path, name)
        language = self._language
        for file in language.visible(path, name, self._project) if language.visible else ():
            if found := self._declared_in(file, name):
                return found
        found = None if language.explicit_exports else self._through_stars(path, name)
        return found or (self.evaluate(path, (MODULE, name)) if language.bare_modules else None)

    def _declared_in(self, path: str, name: str) -> Value | None:
        entry = self.export(path, name)
        return self.definition(path, name) if entry and entry[0] != "alias" else None

    def _through_stars(self, path: str, name: str) -> Value | None:
        """Depth first from the last star import, which overrides the earlier ones."""
        key = EXPORTED + name if self._language.explicit_exports else name
        seen = {path}
        pending = [(path, star) for star in self.export(path, STAR) or ()]
        namespaces: list[tuple[str, Expression]] = []
        while pending or namespaces:
            # The namespace of a `using` is itself found through the includes, so those go first.
            if pending and self._language.implicit_this and pending[-1][1][0] != MODULE:
                using = pending.pop()
                namespaces += [] if "." in name else [using]
                continue
            source = self.settle(self.evaluate(*(pending or namespaces).pop()))
            if source is not None and source.kind != MODULE_FILES:
                if found := self._guarded_step(source, name):
                    return found
                continue
            for file in source.bases if source else ():
                if file not in seen and self._is_public(file, name):
                    seen.add(file)
                    if self.export(file, key):
                        return self.definition(file, key)
                    pending += [(file, star) for star in self.export(file, STAR) or ()]
        return None

    def _guarded_step(self, value: Value, name: str) -> Value | None:
        """For a step that may lead back to itself without passing through `evaluate`."""
        key = (value.path, (STAR, value.kind, value.name, name))
        if key not in self._values:
            self._values[key] = None
            self._values[key] = self._step(value, name)
        return self._values[key]

    def _is_public(self, path: str, name: str) -> bool:
        prefix = self._language.private_prefix
        if not prefix:
            return True
        public = self.export(path, PUBLIC)
        return name in public if public else not name.startswith(prefix)

    def _within(self, path: str, innermost: str, name: str) -> Value | None:
        for context, around in self._surroundings(path, innermost):
            # In a class, its own name means the class and not its initialiser.
            if around and around.kind in TYPES and name == context.rpartition(".")[2]:
                return around
            if found := (around and self._step(around, name)) or self.definition(path, f"{context}.{name}"):
                return found
        return self.evaluate(path, (NAME, name))

    def _surroundings(self, path: str, context: str) -> Iterator[tuple[str, Value | None]]:
        while context:
            around = self.definition(path, context, hidden=True) or self.evaluate(path, (NAME, context))
            if around is None and "." in context:
                around = self.evaluate(path, (NAME, *context.split(".")))
            if around is None and self._language.extension_methods:  # the type that a method extends
                around = self.evaluate(path, (NAME, context.rpartition(".")[2], INSTANCE))
            yield context, around
            context = context.rpartition(".")[0]

    def namesakes(self, path: str, expression: Expression) -> Iterator[Value]:
        """All that the last name may mean, the nearest first, where `evaluate` gives only that one."""
        name = expression[-1]
        if not _is_head(expression):
            if receiver := self.settle(self.evaluate(path, expression[:-1])):
                yield from self.members.all(receiver, name)
        elif expression[0] in (NAME, WITHIN):
            for _, around in self._surroundings(path, expression[1] if expression[0] == WITHIN else ""):
                yield from self.members.all(around, name) if around else ()
            visible = self._language.visible
            for file in [path, *(visible(path, name, self._project) if visible else ())]:
                if found := self.definition(file, name) if file == path else self._declared_in(file, name):
                    yield found
        if nearest := self.evaluate(
            path, (NAME, name) if _is_head(expression) and expression[0] == WITHIN else expression
        ):
            yield nearest

    def settle(self, value: Value | None) -> Value | None:
        """From a variable to what it holds."""
        for _ in range(MAX_DEPTH):
            if value is None or value.kind not in HOLDERS:
                return value
            value = self.evaluate(value.path, value.value)
        return None

    def _step(self, start: Value, step: str) -> Value | None:
        value = self.settle(start)
        if value is None:
            return None
        if step in (POINTER, ARROW) or value.kind == POINTER:
            return self._point(value, step)
        if step == CONTAINER:
            return Value(CONTAINER, "", "", None, (value,))
        if step == LOCALS:
            return value._replace(kind="module")
        if value.kind == CONTAINER:
            return self._in_container(value, step)
        if step in (CALL, INSTANCE):
            return self._apply(self.unwrap(value), step)
        if step in (SUPER, TYPE):
            if value.kind != INSTANCE:
                return None
            return (
                value._replace(kind=SUPER) if step == SUPER else self.definition(value.path, value.name, True)
            )
        if value.kind == MODULE_FILES:
            return self._in_module(value, step)
        if value.kind == "module":
            key = f"{value.name}.{step}"
            return self.definition(value.path, key) or self.evaluate(self._path, (NAME, key))
        if value.kind == "type":
            return self.members.own(value, step) or self._in_alias(value, step)
        return self.members.first(value, step)

    def _point(self, value: Value, step: str) -> Value | None:
        if value.kind != INSTANCE:
            return value._replace(kind=INSTANCE) if (value.kind, step) == (POINTER, ARROW) else None
        if step == POINTER:
            return value._replace(kind=POINTER)
        overload = self.members.first(value, "operator->")
        return self.evaluate(overload.path, overload.value) if overload else value

    def _in_container(self, container: Value, step: str) -> Value | None:
        """A built-in method stands as a container of its result, which the call then takes out."""
        if step in (ITEM, CALL):
            item: Value = container.bases[0]
            return item
        if step in self._language.container_methods:
            return self._step(container, CONTAINER)
        return container if step in self._language.item_methods else self.members.first(container, step)

    def _in_alias(self, alias: Value, name: str) -> Value | None:
        aliased = self.evaluate(alias.path, alias.value)
        return self.members.first(aliased, name) if aliased and aliased.kind == INSTANCE else None

    def _apply(self, value: Value | None, step: str) -> Value | None:
        if value is None:
            return None
        if value.kind == "type" and (aliased := self.evaluate(value.path, value.value)):
            return aliased
        if value.kind in TYPES or value.kind == "type" or (step == INSTANCE and value.kind == "function"):
            return Value(INSTANCE, value.path, value.name, None, value.bases)
        if value.kind == FOREIGN:
            return None
        if value.kind == INSTANCE and step == CALL:
            value = (
                self.members.first(value, self._language.call_method) if self._language.call_method else None
            )
        return self.evaluate(value.path, value.value) if value and step == CALL else None

    def unwrap(self, value: Value | None) -> Value | None:
        """A module that is called or extended stands for its default export."""
        if value is not None and value.kind == MODULE_FILES:
            return self.settle(self.definition(value.bases[0], DEFAULT)) if value.bases else None
        return value

    def _in_module(self, module: Value, name: str) -> Value | None:
        language = self._language
        key = EXPORTED + name if language.explicit_exports else name
        files = module.bases
        if len(files) > 1:
            holders = set(self._project.files_exporting(key))
            found = next(
                filter(None, (self._declared_in(file, key) for file in files if file in holders)), None
            )
        elif files and self.export(files[0], key):
            found = self.definition(files[0], key)
        elif key == DEFAULT:
            return module
        else:
            found = self._through_stars(files[0], name) if files else None
        if found is None and language.submodule:
            return self.evaluate(module.path, (MODULE, language.submodule(module.name, name)))
        return found


def _is_head(expression: Expression) -> bool:
    return len(expression) == (3 if expression[0] == WITHIN else 2)
