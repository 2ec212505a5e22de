"""The agent's own use of mem, whether over MCP or in a shell."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memlib.hosts.actions import Action

if TYPE_CHECKING:
    from memlib.gate.shell.commands import Command

_RECALLS = ("recall", "ask", "search")
_SAVES = ("remember", "revise", "add", "edit")
_VALUED = "--cwd --db --in -n --limit --scope --kind --tag --since --until".split()


def _words(command: Command) -> list[str]:
    """The subcommand and its operands."""
    arguments = command.arguments
    if command.program != "mem" or {"-h", "--help"} & set(arguments):
        return []
    pairs = zip(("", *arguments), arguments, strict=False)
    return [word for before, word in pairs if before not in _VALUED and not word.startswith("-")]


def _calls(action: Action) -> list[list[str]]:
    if action.kind == "own":
        return [[action.tool, str((action.arguments or {}).get("query", ""))]]
    if not re.search(r"\bmem\s", action.command):
        return []
    from memlib.gate.shell.commands import parse

    return [words for command in parse(action.command).commands if (words := _words(command))]


def queries_in(action: Action) -> list[str]:
    return [
        query for name, *words in _calls(action) if name in _RECALLS and (query := " ".join(words).strip())
    ]


def saves(action: Action) -> bool:
    return any(name in _SAVES for name, *_ in _calls(action))


def only_uses_mem(action: Action) -> bool:
    """Whether mem is all that writes in a command. Recalling and saving are the ways out, so they stay open."""
    if action.kind != "shell" or not _calls(action):
        return False
    from memlib.gate.shell.commands import parse
    from memlib.gate.shell.intent import is_write

    script = parse(action.command)
    rest = [each.replace(program="true") if _words(each) else each for each in script.commands]
    return not is_write(script.replace(commands=rest))
