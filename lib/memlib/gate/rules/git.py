"""Which built-in rules a git command breaks."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from memlib.base.git import Checkout, find_checkout
from memlib.gate.rules.calls import Call, has_long, resolve, split_flags

_MAIN_BRANCHES = ("main", "master", "trunk")
_GLOBAL_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
# The subcommands that the rules concern, each with its options that take a value.
_VALUED = {
    "commit": "-m -F -C -c -t --message --file --author --date --template --trailer --fixup --squash",
    "push": "-o --push-option --repo --receive-pack --exec",
    "merge": "-m -F -s -X --message --file",
    "rebase": "-x -s -X --exec --onto",
    "pull": "-s -X",
    "am": "",
    "cherry-pick": "-m -X",
    "revert": "-m -X",
    "reset": "",
}
_HOOKS_OFF = ("husky=0", "husky_skip_hooks=1", "lefthook=0", "core.hookspath=/dev/null", "core.hookspath=")


def _split(arguments: Sequence[str]) -> tuple[Sequence[str], str, Sequence[str]]:
    """git's own options, the subcommand, and its arguments."""
    place = 0
    while place < len(arguments) and arguments[place].startswith("-"):
        place += 2 if arguments[place] in _GLOBAL_VALUED else 1
    return arguments[:place], "".join(arguments[place : place + 1]), arguments[place + 1 :]


def broken_by_git(call: Call) -> Iterator[str]:
    own, subcommand, arguments = _split(call.command.arguments)
    if subcommand not in _VALUED:
        return
    # These two take a value only if it is attached, and the letters of `-uno` are not options.
    arguments = [
        word[:2] if subcommand == "commit" and word[:2] in ("-u", "-S") else word for word in arguments
    ]
    options, operands = split_flags(arguments, _VALUED[subcommand].split())
    if {"--help", "-h", "--dry-run"} & set(options) or (subcommand == "push" and "-n" in options):
        return
    if subcommand == "reset":
        if has_long(options, "--hard", "--ha"):
            yield "reset-hard"
        return
    if (
        has_long(options, "--no-verify", "--no-veri")
        or (subcommand in ("commit", "am") and "-n" in options)
        or any(setting.lower() in _HOOKS_OFF for setting in (*own, *call.command.variables))
    ):
        yield "no-verify"
    if subcommand == "push" and _overwrites_main(call, own, options, operands[1:]):
        yield "force-push"


def _overwrites_main(call: Call, own: Sequence[str], options: list[str], refspecs: list[str]) -> bool:
    forced = bool({"-f", "--force"} & set(options)) or has_long(options, "--force-with-lease", "--force-w")
    if "--mirror" in options or (forced and {"--all", "--branches"} & set(options)):
        return True
    forced = forced or "-d" in options or has_long(options, "--delete", "--de")
    refspecs = refspecs or ([] if "--tags" in options else ["HEAD"])
    targets = [
        spec.lstrip("+").rpartition(":")[2] for spec in refspecs if forced or spec.startswith(("+", ":"))
    ]
    if not targets:
        return False
    folder = call.folder
    for option, value in pairwise(own):
        folder = resolve(value, folder) if option == "-C" else folder
    checkout = find_checkout(folder) if os.path.isabs(folder) else None
    current = _branch_switched_to(call) or (checkout.branch() if checkout else None)
    mains = {*_MAIN_BRANCHES, "*", *_remote_default(checkout)}
    return any(
        (current if _means_current(target) else target.removeprefix("refs/").removeprefix("heads/")) in mains
        for target in targets
    )


def _means_current(target: str) -> bool:
    return target in ("HEAD", "@") or "--show-current" in target or "--abbrev-ref HEAD" in target


def _branch_switched_to(call: Call) -> str | None:
    for command in reversed(call.switches):
        _, subcommand, arguments = _split(command.arguments)
        if subcommand in ("checkout", "switch") and "--" not in arguments:
            name = next(iter(split_flags(arguments)[1]), ".")
            if not os.path.exists(resolve(name, call.folder)) or name in _MAIN_BRANCHES:
                return name
    return None


def _remote_default(checkout: Checkout | None) -> list[str]:
    if checkout:
        path = os.path.join(checkout.common_dir, "refs/remotes/origin/HEAD")
        with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            return [file.readline(4096).strip().removeprefix("ref: refs/remotes/origin/")]
    return []
