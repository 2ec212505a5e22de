"""Reading a project's own files, where one that cannot be read only means a fact less."""

from __future__ import annotations

import json
import os
from collections.abc import Callable

import yaml

from memlib.base import files
from memlib.base.errors import MemError
from memlib.base.record import Json
from memlib.base.toml import load_toml

MAX_CHARACTERS = 1_000_000
MAX_YAML_CHARACTERS = 100_000  # its parser is slow


class Folder:
    def __init__(self, root: str, prefix: str, paths: set[str], warn: Callable[[str], None]) -> None:
        """`paths` are all those that count, from `root`. `prefix` is empty, or ends in a slash."""
        self._root, self.prefix, self._paths, self._warn = root, prefix, paths, warn
        self.unreadable: set[str] = set()

    def has(self, name: str) -> bool:
        return self.prefix + name in self._paths

    def named(self, *names: str) -> list[str]:
        """Those that it has. `*.sln` stands for its own files with that ending."""
        found = [name for name in names if self.has(name)]
        if endings := tuple(name[1:] for name in names if name.startswith("*")):
            below = (path for path in self._paths if path.endswith(endings) and path.startswith(self.prefix))
            found += sorted(name for path in below if "/" not in (name := path.removeprefix(self.prefix)))
        return found

    def first(self, *names: str) -> str:
        return next(iter(self.named(*names)), "")

    def text(self, name: str) -> str:
        path = os.path.join(self._root, self.prefix, name)
        try:
            return files.read_text(path, MAX_CHARACTERS) if self.has(name) and os.path.isfile(path) else ""
        except MemError as error:
            self._skip(name, error.message)
            return ""

    def table(self, name: str) -> Json:
        """A JSON, YAML or TOML file."""
        text = self.text(name)
        try:
            return at(_parsed(name, text)) if text else {}
        except (ValueError, RecursionError, yaml.YAMLError) as error:
            self._skip(name, str(error))
            return {}

    def _skip(self, name: str, reason: str) -> None:
        self.unreadable.add(self.prefix + name)
        self._warn(f"nothing was learned from {self.prefix}{name}: {reason}")


def _parsed(name: str, text: str) -> object:
    if not name.endswith((".yml", ".yaml")):
        return json.loads(text) if name.endswith(".json") else load_toml(text)
    if len(text) > MAX_YAML_CHARACTERS:
        raise ValueError(f"it is over {MAX_YAML_CHARACTERS:,} characters")
    return yaml.load(text, yaml.BaseLoader)  # which builds only text, lists and tables, so `on` stays a word


def at(value: object, *keys: str) -> Json:
    """The table under these keys, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
