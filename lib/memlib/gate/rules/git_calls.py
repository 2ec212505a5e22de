"""A git command as the rules see it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from memlib.base.git import Checkout, find_checkout
from memlib.gate.rules.calls import Call, has_long, resolve
from memlib.gate.shell.words import split_options

_GLOBAL_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
# The subcommands that the rules concern, each with its options that take a value.
VALUED = {
    **dict.fromkeys("am branch checkout-index filter-branch filter-repo gc prune read-tree".split(), ""),
    **dict.fromkeys("reflog reset rm show submodule worktree".split(), ""),
    "checkout": "-b -B --orphan",
    "cherry-pick": "-m -X",
    "clean": "-e --exclude",
    "commit": "-m -F -C -c -t --message --file --author --date --template --trailer --fixup --squash",
    "config": "-f --file -t --type --comment --default --value",
    "merge": "-m -F -s -X --message --file",
    "pull": "-s -X",
    "push": "-o --push-option --repo --receive-pack --exec",
    "rebase": "-x -s -X --exec --onto",
    "restore": "-s --source",
    "revert": "-m -X",
    "stash": "-m --message",
    "switch": "-c -C --create --force-create --orphan",
    "update-ref": "-m",
}


def split_git(arguments: Sequence[str]) -> tuple[Sequence[str], str, Sequence[str]]:
    """git's own options, the subcommand, and its arguments."""
    place = 0
    while place < len(arguments) and arguments[place].startswith("-"):
        place += 2 if arguments[place] in _GLOBAL_VALUED else 1
    return arguments[:place], "".join(arguments[place : place + 1]), arguments[place + 1 :]


class GitCall:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.own, self.subcommand, self.arguments = split_git(call.command.arguments)
        words = self.arguments
        if self.subcommand == "commit":  # these take a value only if it is attached, as in `-uno`
            words = [word[:2] if word[:2] in ("-u", "-S") else word for word in words]
        options, self.operands = split_options(words, VALUED.get(self.subcommand, "").split())
        self.options = dict(options)

    def has(self, *options: str) -> bool:
        return any(option in self.options for option in options)

    def has_long(self, name: str, shortest: str) -> bool:
        return has_long(list(self.options), name, shortest)

    @property
    def is_forced(self) -> bool:
        return self.has("-f") or self.has_long("--force", "--f")

    @cached_property
    def folder(self) -> str:
        folder = self.call.folder
        for option, value in pairwise(self.own):
            folder = resolve(value, folder) if option == "-C" else folder
        return folder

    @cached_property
    def checkout(self) -> Checkout | None:
        return find_checkout(self.folder) if os.path.isabs(self.folder) else None
