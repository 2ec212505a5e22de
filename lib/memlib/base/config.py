"""Reading configuration: the system's file, the user's, the repository's, then the environment."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import cast

from memlib.base.errors import InvalidInputError, MemError, explain
from memlib.base.files import has_content, read_text
from memlib.base.paths import REPOSITORY_CONFIG, Paths
from memlib.base.record import Record
from memlib.base.settings import SETTINGS, Value, canonical_key, find_setting, require_setting
from memlib.base.toml import load_toml

MAX_CONFIG_CHARACTERS = 1_000_000
MAX_REPOSITORY_CHARACTERS = 100_000  # the gate reads it before every call
MAX_IGNORED_SHOWN, MAX_KEY_SHOWN = 20, 100
MAX_SUSPECT_LINES = 20
MAX_REPARSED_CHARACTERS = 200_000  # to find a mistake's line
# What typing and pasting leave on a line, and the parser's own words do not explain.
_SLIPS = {
    r"^\s*```": "Remove the Markdown fence.",
    r"[\u00a0\u200b\u202f]": "That line has a no-break or invisible space: type a plain one.",
    r"=\s*[\u2018\u201c]": "Use straight quotes.",
    r"=\s*(?!true|false)[A-Za-z~/]": 'Put text in "quotes", and write true and false in lower case.',
}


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
        self._ignored = 0
        self.repository_mistake: MemError | None = None  # for which its whole file was left out
        self._load(paths.system_config, trusted=True)
        self._load(paths.user_config, trusted=True)
        if root and (path := os.path.join(root, REPOSITORY_CONFIG)) != paths.user_config:
            self._load_repository(path)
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

    def _load_repository(self, path: str) -> None:
        """Whatever a stranger's file does to the reader, the user's own settings stand."""
        own = dict(self._set)
        try:
            self._load(path, trusted=False)
        except Exception as error:
            self._set, self._limits, self.repository_mistake = own, [], explain(error)
            self.override("capture.enabled", False, path)  # the file may have been meant to say so

    def _load(self, path: str, *, trusted: bool) -> None:
        if not has_content(path):
            return
        text = read_text(path, MAX_CONFIG_CHARACTERS if trusted else MAX_REPOSITORY_CHARACTERS)
        try:
            values = list(_flatten(load_toml(text)))
        except (ValueError, RecursionError) as error:
            raise unparsable(path, text, error) from None
        seen: dict[str, object] = {}
        for key, value in values:
            try:
                if key in seen and seen[key] != value:
                    raise InvalidInputError(f"`{key}` is set twice, in two spellings")
                seen[key] = value
                self._accept(key, value, path, trusted)
            except InvalidInputError as error:
                raise InvalidInputError(
                    f"{path}{_line_of(key, text)}: {error.message}",
                    error.hint or "Mend that line.",
                    code="config",
                ) from None

    def _accept(self, key: str, value: object, path: str, trusted: bool) -> None:
        setting = find_setting(key)
        if not setting:
            self._ignore(f"{path}: ignoring the unknown setting `{key[:MAX_KEY_SHOWN]}`")
        elif trusted:
            self.override(key, value, path)
        elif setting.limit:
            self._limits.append(ConfigEntry(key=key, value=setting.read(value, key), origin=path))
        elif not setting.repository:
            self._ignore(f"{path}: ignoring `{key[:MAX_KEY_SHOWN]}`, which a repository may not set")
        elif (given := setting.read(value, key)) is not True:
            if setting.check and given:
                setting.check(str(given))
            self.override(key, value, path)

    def _ignore(self, why: str) -> None:
        self._ignored += 1
        if self._ignored <= MAX_IGNORED_SHOWN:
            self._warn(why)
        elif self._ignored == MAX_IGNORED_SHOWN + 1:
            self._warn("more settings are ignored, and will be named once those are mended")


def unparsable(path: str, text: str, error: Exception) -> InvalidInputError:
    import re

    lines = text.rstrip().split("\n")
    reason = str(error).replace("end of document", f"the end, line {len(lines)}")
    number = re.search(r"line ([1-9]\d*)", reason)
    line = lines[min(int(number[1]), len(lines)) - 1] if number else ""
    hint = next((cure for sign, cure in _SLIPS.items() if re.search(sign, line)), "Mend the file.")
    return InvalidInputError(f"{path} is not valid TOML: {reason}", hint, code="config")


def _line_of(key: str, text: str) -> str:
    """tomllib keeps no positions, so this parses the file up to each line that may set `key`, last first."""
    import tomllib

    lines, field = text.split("\n"), key.rpartition(".")[2]
    suspects = [index for index, line in enumerate(lines) if field in line.lower() and "=" in line]
    tries = min(MAX_SUSPECT_LINES, max(1, MAX_REPARSED_CHARACTERS // len(text)))
    for index in suspects[::-1][:tries]:
        with suppress(ValueError):
            table = tomllib.loads("\n".join([*lines[:index], lines[index].partition("=")[0] + '= "\\u0000"']))
            if any(value == "\0" and f"{key}.".startswith(f"{name}.") for name, value in _flatten(table)):
                return f", line {index + 1}"
    return ""


def _flatten(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield canonical_key(prefix + name), value
