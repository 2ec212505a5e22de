"""Declaring a tool, and reading the arguments that clients really send."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from memlib.base import coerce
from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.store.workspace import Workspace

_TYPES: dict[type, tuple[Json, Callable[[object, str], object]]] = {
    str: ({"type": "string"}, coerce.as_text),
    int: ({"type": "integer"}, coerce.as_count),
    bool: ({"type": "boolean"}, coerce.as_flag),
    list: ({"type": "array", "items": {"type": "string"}}, coerce.as_texts),
}
# The command line's spellings, and the slips that models make.
_ALIASES = {"tag": "tags", "n": "limit", "id": "ids", "pinned": "pin", "sources": "in"}


class Argument(NamedTuple):
    type: type
    help: str = ""
    required: bool = False
    choices: Sequence[str] = ()
    scalar: bool = False  # a text for which a bare true or false will do

    def schema(self) -> Json:
        schema = dict(_TYPES[self.type][0])
        if self.choices and self.type is list:
            schema["items"] = schema["items"] | {"enum": list(self.choices)}
        elif self.choices:
            schema["enum"] = list(self.choices)
        return schema | ({"description": self.help} if self.help else {})


class Tool(NamedTuple):
    name: str
    description: str
    arguments: dict[str, Argument]
    run: Callable[..., str]  # takes the workspace, then the arguments by keyword
    read_only: bool = False
    destructive: bool = False
    open_world: bool = False

    def definition(self) -> Json:
        """The tool as `tools/list` gives it."""
        schema = {
            "type": "object",
            "properties": {name: argument.schema() for name, argument in self.arguments.items()},
            "required": [name for name, argument in self.arguments.items() if argument.required],
        }
        hints = {
            "readOnlyHint": self.read_only,
            "destructiveHint": self.destructive,
            "openWorldHint": self.open_world,
        }
        return {
            "name": self.name,
            "description": self.description,
            "inputSchema": schema,
            "annotations": hints,
        }

    def call(self, workspace: Workspace, given: Json) -> str:
        values: dict[str, Any] = {}
        for spelling, value in given.items():
            name = spelling.replace("-", "_")
            name = name if name in self.arguments else _ALIASES.get(name, name)
            if name not in self.arguments:
                raise InvalidInputError(
                    f"`{self.name}` has no argument `{spelling[:40]}`",
                    f"It takes: {', '.join(self.arguments) or 'none'}.",
                )
            kind = self.arguments[name].type
            if self.arguments[name].scalar and isinstance(value, bool):
                value = str(value).lower()
            if value is not None and (value != "" or kind in (str, list)):
                values[name] = _TYPES[kind][1](value, name)
        for name, argument in self.arguments.items():
            if argument.required and values.get(name) in (None, "", []):
                raise InvalidInputError(f"`{self.name}` needs the argument `{name}`")
        return self.run(workspace, **values)
