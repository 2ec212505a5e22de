"""Every configuration key, with its default and who may set it."""

from __future__ import annotations

from typing import NamedTuple

from memlib.base import coerce
from memlib.base.errors import InvalidInputError

Value = str | int | bool | list[str]


class Setting(NamedTuple):
    default: Value
    help: str
    variable: str = ""
    repository: bool = False  # whether a repository's own file may set it

    def read(self, value: object, key: str) -> Value:
        if isinstance(self.default, bool):
            return coerce.as_flag(value, key)
        if isinstance(self.default, int):
            return coerce.as_count(value, key)
        if isinstance(self.default, list):
            return coerce.as_texts(value, key)
        return coerce.as_text(value, key).strip()


SETTINGS = {
    "model": Setting("default", "A GGUF file, a hub name, `default` or `none`.", "MEM_MODEL"),
    "space": Setting("", "The active space.", "MEM_SPACE", repository=True),
    "agent": Setting("", "The agent's name, recorded with what it writes.", "MEM_AGENT"),
    "search.limit": Setting(10, "How many hits `ask` and `search` give.", repository=True),
    "backup.keep": Setting(7, "How many daily backups to keep; 0 makes none."),
    "jobs.background": Setting(True, "Start the worker when jobs are due. If false, run `mem embed`."),
}


def canonical_key(key: str) -> str:
    return key.strip().lower()


def find_setting(key: str) -> Setting | None:
    return SETTINGS.get(key)


def require_setting(key: str) -> Setting:
    if setting := find_setting(key):
        return setting
    import difflib

    near = difflib.get_close_matches(key, SETTINGS, n=1)
    hint = f"Did you mean `{near[0]}`?" if near else "`mem config list` shows them all."
    raise InvalidInputError(f"there is no setting `{key}`", hint)
