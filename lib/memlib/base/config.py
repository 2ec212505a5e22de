"""Reading configuration: the system's file, the user's, the repository's, then the environment."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from typing import cast

from memlib.base.errors import InvalidInputError
from memlib.base.files import read_text
from memlib.base.paths import REPOSITORY_CONFIG, Paths
from memlib.base.record import Record
from memlib.base.settings import SETTINGS, Value, canonical_key, find_setting, require_setting

MAX_CONFIG_CHARACTERS = 1_000_000


class ConfigEntry(Record):
    key: str
    value: Value
    origin: str  # `default`, a file, or a variable


class Config:
    def __init__(
        self, paths: Paths, root: str | None, env: Mapping[str, str], warn: Callable[[str], None]
    ) -> None:
        self._set: dict[str, ConfigEntry] = {}
        self._limits: list[ConfigEntry] = []  # the repository's
        self._warn = warn
        self._load(paths.system_config, trusted=True)
        self._load(paths.user_config, trusted=True)
        if root and (path := os.path.join(root, REPOSITORY_CONFIG)) != paths.user_config:
            self._load(path, trusted=False)
        for key, setting in SETTINGS.items():
            if setting.variable and env.get(setting.variable):
                self.override(key, env[setting.variable], setting.variable)
        agent = self.text("agent")
        if agent and not env.get("MEM_SPACE") and (space := self.named("agents", agent, "space")):
            self.override("space", space, f"agents.{agent}.space")
        if agent and (mode := self.named("agents", agent, "gate")):
            self.override("gate.mode", mode, f"agents.{agent}.gate")
        for limit in self._limits:
            if SETTINGS[limit.key].is_stricter(limit.value, self.entry(limit.key).value):
                self._set[limit.key] = limit

    def override(self, key: str, value: object, origin: str) -> None:
        self._set[key] = ConfigEntry(key=key, value=require_setting(key).read(value, key), origin=origin)

    def entry(self, key: str) -> ConfigEntry:
        return self._set.get(key) or ConfigEntry(
            key=key, value=require_setting(key).default, origin="default"
        )

    def entries(self) -> list[ConfigEntry]:
        return [self.entry(key) for key in dict.fromkeys([*SETTINGS, *self._set]) if "*" not in key]

    def text(self, key: str) -> str:
        return cast(str, self.entry(key).value)

    def number(self, key: str) -> int:
        return cast(int, self.entry(key).value)

    def flag(self, key: str) -> bool:
        return cast(bool, self.entry(key).value)

    def named(self, table: str, name: str, field: str) -> Value:
        """A setting of one agent or space, such as `agents.reviewer.guidance`."""
        return self.entry(canonical_key(f"{table}.{name}.{field}")).value

    def _load(self, path: str, *, trusted: bool) -> None:
        if not os.path.isfile(path):
            return
        import tomllib

        try:
            for key, value in _flatten(tomllib.loads(read_text(path, MAX_CONFIG_CHARACTERS))):
                self._accept(key, value, path, trusted)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise unparsable(path, error) from None

    def _accept(self, key: str, value: object, path: str, trusted: bool) -> None:
        setting = find_setting(key)
        if not setting:
            self._warn(f"{path}: ignoring the unknown setting `{key}`")
        elif not trusted and not (setting.repository or setting.limit):
            self._warn(f"{path}: ignoring `{key}`, which a repository may not set")
        else:
            try:
                if setting.limit and not trusted:
                    self._limits.append(ConfigEntry(key=key, value=setting.read(value, key), origin=path))
                elif trusted or setting.read(value, key) is not True:
                    self.override(key, value, path)
            except InvalidInputError as error:
                raise InvalidInputError(
                    f"{path}: {error.message}", "Mend that line.", code="config"
                ) from None


def unparsable(path: str, error: Exception) -> InvalidInputError:
    return InvalidInputError(f"{path} is not valid TOML: {error}", "Mend the file.", code="config")


def _flatten(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield canonical_key(prefix + name), value
