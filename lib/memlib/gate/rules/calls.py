"""A parsed command as the rules see it: where it runs, and its options apart from its operands."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from memlib.base.record import Record
from memlib.gate.shell.words import split_options
from memlib.gate.shell.wrappers import FEEDERS

if TYPE_CHECKING:
    from memlib.gate.shell.commands import Command

_HOME = r"^(?:~|\$HOME\b|\$\{HOME(?::?[-?][^}]*)?\})"
_HERE = r"^(?:\$PWD\b|\$\{PWD\}|\$\(pwd\)|`pwd`)"
_REMEMBERED_SWITCHES = 5
_REMEMBERED_EXPORTS = 100
_MAX_PATH = 4096
UNKNOWN_FOLDER = "$?"


class Call:
    def __init__(
        self, command: Command, shell: _Shell, switches: Sequence[Command], edited: dict[str, list[str]]
    ) -> None:
        self.command = command
        self.folder = shell.folder  # after the script's own `cd`s
        self.switches = switches  # the git commands before it that may have changed the branch
        self._exported = shell.exported
        self.edited = edited  # each checkout's files with uncommitted edits, asked for once in a script

    @property
    def variables(self) -> dict[str, str]:
        """Those that the script gives it."""
        return dict(each.partition("=")[::2] for each in (*self._exported, *self.command.variables))

    @property
    def is_fed(self) -> bool:
        """Whether a program such as `xargs` gives it further operands."""
        return not FEEDERS.isdisjoint(self.command.wrappers)


class _Shell(Record):
    folder: str
    previous: str
    exported: tuple[str, ...] = ()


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
    shells: dict[tuple[int, ...], _Shell] = {(): _Shell(folder=folder, previous=folder)}
    switches: tuple[Command, ...] = ()
    edited: dict[str, list[str]] = {}
    for command in commands:
        known = command.subshells
        while known not in shells:  # a subshell starts as its parent is, and changes nothing there
            known = known[:-1]
        yield Call(command, shells[known], switches, edited)
        shells[command.subshells] = _after(command, shells[known])
        if command.program == "git" and {"checkout", "switch"} & set(command.arguments):
            switches = (*switches, command)[-_REMEMBERED_SWITCHES:]


def _after(command: Command, shell: _Shell) -> _Shell:
    if command.program == "export":
        return shell.replace(exported=(*shell.exported, *command.arguments)[-_REMEMBERED_EXPORTS:])
    if command.program in ("cd", "pushd", "popd"):
        target = next(iter(split_flags(command.arguments)[1]), "~")
        goes_back = target == "-" or command.program == "popd"
        folder = shell.previous if goes_back else resolve(target, shell.folder)
        return shell.replace(folder=folder, previous=shell.folder)
    return shell


def split_flags(arguments: Sequence[str], valued: Collection[str] = ()) -> tuple[list[str], list[str]]:
    """Options, with `-rf` as `-r` and `-f`, and operands. The values of `valued` options are in neither."""
    options, operands = split_options(arguments, valued)
    return [name for name, _ in options], operands


def has_long(options: Sequence[str], name: str, shortest: str) -> bool:
    """Long options can be abbreviated, down to `shortest`."""
    return any(option.startswith(shortest) and name.startswith(option) for option in options)
