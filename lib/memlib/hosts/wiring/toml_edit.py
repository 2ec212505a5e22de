"""Changing one table of a TOML file, and no byte elsewhere.

Lines are spliced, because tomlkit counts the comments above the next table as part of this one. Each result is
read back, and tomlkit takes over for the layouts that splicing gets wrong, such as an inline table.
"""

from __future__ import annotations

import re
import tomllib
from contextlib import suppress
from typing import Any

import tomlkit

from memlib.base.record import Json
from memlib.hosts.wiring.lines import append_paragraph, cut_paragraph, in_style_of


def get(text: str, group: str, name: str) -> Any:
    tables = tomllib.loads(text).get(group, {})
    if not isinstance(tables, dict):
        raise ValueError(f"`{group}` is not a table")
    return tables.get(name)


def render(group: str, name: str, table: Json) -> str:
    return tomlkit.dumps({group: {name: table}})


def _spans(text: str, group: str, name: str) -> list[tuple[int, int]]:
    """The table and its sub-tables, each from its header to its last value."""
    header = rf"""[ \t]*\[\s*["']?{group}["']?\s*\.\s*["']?{name}["']?\s*[.\]].*\n?"""
    body = r"(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s#\[].*\n?)*"
    return [match.span() for match in re.finditer(f"(?m)^{header}{body}", text)]


def _means(edited: str, text: str, group: str, name: str, table: Json | None) -> bool:
    """Whether `edited` reads as `text` with only this table changed."""
    wanted = tomllib.loads(text)
    wanted[group] = {key: each for key, each in wanted.get(group, {}).items() if key != name}
    if table is not None:
        wanted[group][name] = table
    with suppress(ValueError):
        return {group: {}} | tomllib.loads(edited) == wanted
    return False


def _splice(text: str, group: str, name: str, table: Json | None) -> str:
    spans = _spans(text, group, name)
    for start, end in reversed(spans if table is None else spans[1:]):
        text = cut_paragraph(text, start, end)
    if table is None:
        return text
    lines = render(group, name, table)
    if not spans:
        return append_paragraph(text, lines)
    return text[: spans[0][0]] + in_style_of(text, lines) + text[spans[0][1] :]


def _rewrite(text: str, group: str, name: str, table: Json | None) -> str:
    document: Any = tomlkit.parse(text)
    if table is None:
        del document[group][name]
    else:
        inline = tomlkit.inline_table()
        inline.update(table)
        document[group][name] = inline
    return tomlkit.dumps(document)


def put(text: str, group: str, name: str, table: Json | None) -> str:
    """Set the table `group.name`, or remove it if `table` is None."""
    for edit in (_splice, _rewrite):
        if _means(edited := edit(text, group, name, table), text, group, name, table):
            return edited
    raise ValueError(f"`{group}` is laid out in a way that mem cannot edit; give each entry a [table]")
