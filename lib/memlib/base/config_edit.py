"""Changing the user's configuration file, keeping its comments and layout."""

from __future__ import annotations

import os
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from memlib.base import files
from memlib.base.config import MAX_CONFIG_CHARACTERS, unparsable
from memlib.base.errors import read_only
from memlib.base.paths import Paths
from memlib.base.settings import canonical_key, require_setting


def set_user_value(paths: Paths, key: str, value: object | None) -> None:
    """Set `key` in the user's file, or remove it if `value` is None."""
    key, path = canonical_key(key), paths.user_config
    if value is not None:
        value = require_setting(key).read(value, key)
    exists = os.path.exists(path)
    if exists and not os.access(path, os.W_OK):
        raise read_only(path)
    with files.lock(os.path.join(paths.cache, "config.lock")):
        text = files.read_text(path, MAX_CONFIG_CHARACTERS) if os.path.exists(path) else ""
        try:
            document = tomlkit.parse(text)
        except TOMLKitError as error:
            raise unparsable(path, text, error) from None
        _assign(document, key, value)
        if (changed := tomlkit.dumps(document)) != text:
            files.write_atomically(path, changed.encode())


def _assign(table: Any, key: str, value: object | None) -> None:
    spelling = {canonical_key(name): name for name in table}
    first, _, rest = key.partition(".")
    if key in spelling or not rest:
        if value is not None:
            table[spelling.get(key, key)] = value
        elif key in spelling:
            del table[spelling[key]]
        return
    name = spelling.get(first, first)
    if not isinstance(table.get(name), dict):
        if value is None:
            return
        table[name] = tomlkit.table(is_super_table="." in rest)
    _assign(table[name], rest, value)
