"""A parsed command as the rules see it: where it runs, and its options apart from its operands."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from memlib.gate.shell.words import split_options

if TYPE_CHECKING:
    from memlib.gate.shell.commands import Command

_HOME = r"^(?:~|\$HOME\b|\$\{HOME(?::?[-?][^}]*)?\})"
_HERE = r"^(?:\$PWD\b|\$\{PWD\}|\$\(pwd\)|`pwd`)"
_REMEMBERED_SWITCHES = 5
_MAX_PATH = 4096
UNKNOWN_FOLDER = "$?"


class Call:
    def __init__(self, command: Command, folder: str, switches: Sequence[Command]) -> None:
        self.command = command
        self.folder = folder  # after the script's own `cd`s
        self.switches = switches  # the git commands before it that may have changed the branch


def resolve(word: str, folder: str) -> str:
    """The absolute path that `word` names. It stays relative if it depends on an unknown variable."""
    if re.match(r"~[A-Za-z_]", word):
        word = "/home/" + word[1:]
    elif word.startswith(("~", "$", "`")):
        word = re.sub(_HOME, lambda _: os.path.expanduser("~"), re.sub(_HERE, ".", word))
    if word.startswith(("$", "`")) or not os.path.isabs(path := os.path.join(folder, word)):
        return UNKNOWN_FOLDER
    return "/" + os.path.normpath(path).lstrip("/")[:_MAX_PATH]


def calls_of(commands: Sequence[Command], folder: str) -> Iterator[Call]:
    previous = folder
    switches: list[Command] = []
    for command in commands:
        yield Call(command, folder, tuple(switches[-_REMEMBERED_SWITCHES:]))
        if command.program == "git" and {"checkout", "switch"} & set(command.arguments):
            switches.append(command)
        if command.program in ("cd", "pushd", "popd"):
            target = next(iter(split_flags(command.arguments)[1]), "~")
            goes_back = target == "-" or command.program == "popd"
            previous, folder = folder, previous if goes_back else resolve(target, folder)


def split_flags(arguments: Sequence[str], valued: Collection[str] = ()) -> tuple[list[str], list[str]]:
    """Options, with `-rf` as `-r` and `-f`, and operands. The values of `valued` options are in neither."""
    options, operands = split_options(arguments, valued)
    return [name for name, _ in options], operands


def has_long(options: Sequence[str], name: str, shortest: str) -> bool:
    """Long options can be abbreviated, down to `shortest`."""
    return any(option.startswith(shortest) and name.startswith(option) for option in options)
