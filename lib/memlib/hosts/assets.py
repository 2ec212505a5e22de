"""The skills, slash commands and prompts that ship in the package."""

from __future__ import annotations

import json
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable

from memlib.base.record import Record

ARGUMENTS = "$ARGUMENTS"
LEVELS = {"core": ("core",), "all": ("core", "more"), "none": ()}  # the groups of skills in each


class Text(Record):
    """A slash command or an MCP prompt."""

    name: str
    description: str
    body: str

    def filled(self, arguments: str) -> str:
        return self.body.replace(ARGUMENTS, arguments)


class Skill(Record):
    name: str
    files: dict[str, str]  # by path in the skill's folder


def _entries(folder: Traversable) -> list[Traversable]:
    found = folder.iterdir() if folder.is_dir() else ()
    return sorted((entry for entry in found if entry.name[0] != "."), key=lambda entry: entry.name)


def _shipped(folder: str) -> list[Traversable]:
    return _entries(files("memlib").joinpath(f"assets/{folder}"))


def _text(file: Traversable) -> Text:
    """Its front matter ends with the line `description: …`, so the MCP server starts without a YAML parser."""
    head, _, body = file.read_text("utf-8").partition("\n---\n")
    description = head.partition("description:")[2].strip()
    return Text(
        name=file.name.removesuffix(".md"),
        description=json.loads(description) if description.startswith('"') else description,
        body=body.lstrip("\n"),
    )


def _pages(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, str]]:
    for entry in _entries(folder):
        if entry.is_dir():
            yield from _pages(entry, f"{prefix}{entry.name}/")
        elif entry.name.endswith(".md"):
            yield prefix + entry.name, entry.read_text("utf-8")


def commands() -> list[Text]:
    return [_text(file) for file in _shipped("commands")]


def prompts() -> list[Text]:
    """Those offered only over MCP."""
    return [_text(file) for file in _shipped("prompts")]


def skills(level: str) -> list[Skill]:
    folders = [folder for group in LEVELS[level] for folder in _shipped(f"skills/{group}")]
    return [Skill(name=folder.name, files=dict(_pages(folder))) for folder in folders]
