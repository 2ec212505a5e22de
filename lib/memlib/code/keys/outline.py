"""A file's keys, each with its name, its lines and a fingerprint of its value."""

from __future__ import annotations

import json
import os
import re
from importlib import import_module

from memlib.base.hashing import blake2b
from memlib.code.keys.document import MAX_BYTES, MAX_DEPTH, Document, KeyPath, check_limits
from memlib.code.source import decoded, skipped_by_name

# Anchors store fingerprints, and can compare only those of one version.
VERSION = "k1"
_READERS = {".toml": "toml", ".yaml": "yaml", ".yml": "yaml", ".json": "json", ".jsonc": "json"}

Keys = dict[str, tuple[int, int, str]]


def has_keys(path: str) -> bool:
    return os.path.splitext(path)[1].lower() in _READERS


def keys_of(path: str, data: bytes) -> Keys:
    """ValueError, which says why, if they cannot be read."""
    if skipped_by_name(path) == "secret":  # a short value could be guessed from its fingerprint
        raise ValueError("it is named like a file of secrets")
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES // 1000} kB")
    reader = import_module(f"memlib.code.keys.{_READERS[os.path.splitext(path)[1].lower()]}_file")
    try:
        documents = reader.read(decoded(data).replace("\r\n", "\n"))
    except RecursionError:
        raise ValueError(f"it is nested over {MAX_DEPTH} deep") from None
    keys: Keys = {}
    for number, document in enumerate(documents, 1):
        _add(keys, document, document.value, (), f"#{number}" if number > 1 else "", (1, 1))
    return keys


def _add(
    keys: Keys, document: Document, value: object, path: KeyPath, name: str, lines: tuple[int, int]
) -> str:
    """Returns the value's fingerprint, in which the order of keys does not count."""
    check_limits(len(keys), len(path))
    lines = document.lines.get(path, lines)
    if isinstance(value, (dict, list)):
        parts = []
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            inner = f"{name}.{_written(step)}" if name else _written(step)
            parts.append((step, _add(keys, document, child, (*path, step), inner, lines)))
        text = f"{type(value).__name__}{sorted(parts)!a}"
    else:
        text = ascii(value)
    fingerprint = f"{VERSION}:{blake2b(text.encode(), digest_size=8).hexdigest()}"
    if name:
        keys[name] = (*lines, fingerprint)
    return fingerprint


def _written(step: str | int) -> str:
    if re.fullmatch(r"""[^\s."'\[\]#]+""", str(step)) and str(step).isprintable():
        return str(step)
    return json.dumps(step, ensure_ascii=not str(step).isprintable())


def keys_named(keys: list[str], written: str) -> list[str]:
    """People also write `steps[0]`, leave the quotes off a key that has dots, and give only the end of a name."""
    wanted = _loose(written)
    loose = {key: _loose(key) for key in keys}
    whole = [key for key in keys if loose[key] == wanted]
    return whole or [key for key in keys if loose[key].endswith(f".{wanted}")]


def _loose(name: str) -> str:
    return re.sub(r"""["'\]]""", "", name).replace("[", ".").lstrip(".")
