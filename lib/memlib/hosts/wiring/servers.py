"""mem's entry in a host's list of MCP servers."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any

from memlib.base.errors import ConflictError
from memlib.base.record import Json
from memlib.hosts.wiring import json_edit, jsonc, launch, toml_edit
from memlib.hosts.wiring.part import Marks, Part, claim, digest, is_theirs

NAME = "mem"
_MARK = "server"


class Server(Part):
    name = "MCP server"

    def __init__(self, path: str, entry: Json) -> None:
        super().__init__(path)
        self.entry = entry

    @abstractmethod
    def _get(self, text: str) -> Any: ...

    @abstractmethod
    def _put(self, text: str, entry: Json | None) -> str: ...

    def add(self, text: str, marks: Marks) -> str:
        found = self._get(text)
        if found is not None and not self.is_in(text) and _MARK not in marks:
            raise ConflictError(
                f"{self.path} has an MCP server named `{NAME}` that does not run mem-mcp",
                "Rename or remove it, and run setup again.",
            )
        if isinstance(found, dict) and launch.is_gone(_program(found)):
            claim(marks, _MARK, None, self.entry)
            return self._put(text, self.entry | found | _pick(self.entry, "command", "args"))
        if claim(marks, _MARK, found, self.entry) and found != self.entry:
            return self._put(text, self.entry)
        return text

    def remove(self, text: str, marks: Marks) -> str:
        ours = self.is_in(text) and not is_theirs(marks, _MARK, self._get(text))
        return self._put(text, None) if ours else text

    def is_in(self, text: str) -> bool:
        return "mem-mcp" in text and "mem-mcp" in str(self._get(text))

    def is_current(self, text: str) -> bool:
        return bool(self._get(text) == self.entry)


def _program(entry: Json) -> str:
    command = entry.get("command")
    return str(command[0] if command and isinstance(command, list) else command)


def _pick(entry: Json, *keys: str) -> Json:
    return {key: entry[key] for key in keys if key in entry}


class JsonServer(Server):
    def __init__(self, path: str, entry: Json, group: tuple[str, ...], header: Json | None = None) -> None:
        """`header` holds the members that a new file starts with."""
        super().__init__(path, entry)
        self.route = (*group, NAME)
        self.header = header or {}

    def _get(self, text: str) -> Any:
        return jsonc.get(text, self.route)

    def _put(self, text: str, entry: Json | None) -> str:
        if entry is None:
            return json_edit.delete(text, self.route)
        if not text:
            for key, value in self.header.items():
                text = json_edit.put(text, [key], value)
        return json_edit.put(text, self.route, entry)

    def is_blank(self, text: str) -> bool:
        return json_edit.holds_only(text, self.header)


class TomlServer(Server):
    _GROUP = "mcp_servers"

    def add(self, text: str, marks: Marks) -> str:
        found = self._get(text)
        # A teammate's older release leaves no mark here, and differs only in knowing fewer variables.
        if isinstance(found, dict) and isinstance(names := found.get("env_vars"), list):
            known = [name for name in self.entry["env_vars"] if name in names]
            if found == self.entry | {"env_vars": known}:
                marks.setdefault(_MARK, digest(found))
        return super().add(text, marks)

    def _get(self, text: str) -> Any:
        return toml_edit.get(text, self._GROUP, NAME)

    def _put(self, text: str, entry: Json | None) -> str:
        return toml_edit.put(text, self._GROUP, NAME, entry)
