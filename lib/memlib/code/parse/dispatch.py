"""What a file's exports say of which method a call reaches: overloads, sides, extensions and parts of types."""

from __future__ import annotations

from typing import Any

from memlib.code.languages.rules import EXTENSION, HEIR, OF_INSTANCE, OF_TYPE, PARTIAL
from memlib.code.parse.outline import Outline
from memlib.code.parse.scopes import Scope


def add_dispatch(outline: Outline, named: dict[str, list[Scope]], exports: dict[str, Any]) -> None:
    language = outline.language
    if not (language.home or language.extension_methods):
        return
    for name, parts in named.items():
        overloads = tuple(
            tuple(language.read_parameters(part.captures["parameters"][0]))
            for part in parts
            if "parameters" in part.captures
        )
        exports[name] += (overloads, _sides(parts) if language.sided_methods else 0)
        if language.home and exports[name][2]:
            exports[HEIR + name] = True
        if any("partial" in part.captures for part in parts):
            exports.setdefault(PARTIAL, []).append(name)
        for part in parts:
            if "extended" in part.captures:
                extended = outline.meanings.rewrite(outline.read_type(part.captures["extended"][0]), part)[0]
                exports.setdefault(EXTENSION + part.label, []).append((name, extended))


def _sides(parts: list[Scope]) -> int:
    sides = 0
    for part in parts:
        if part.kind == "function":
            sides |= OF_TYPE if "static" in part.captures else OF_INSTANCE
            sides |= OF_TYPE if "shared" in part.captures else 0
    return sides
