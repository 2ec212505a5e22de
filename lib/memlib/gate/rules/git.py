"""Which built-in rules a git command breaks."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress

from memlib.base.files import regular_only
from memlib.base.git import Checkout
from memlib.gate.rules.calls import Call, resolve, split_flags
from memlib.gate.rules.git_calls import VALUED, GitCall, split_git

_MAIN_BRANCHES = ("main", "master", "trunk")


def broken_by_git(call: Call) -> Iterator[str]:
    git = GitCall(call)
    if git.subcommand not in VALUED or git.has("--help", "-h", "--dry-run"):
        return
    if git.subcommand == "push" and git.has("-n"):
        return
    from memlib.gate.rules.discards import discards_history, discards_work
    from memlib.gate.rules.git_hooks import skips_hooks

    if git.subcommand == "reset" and git.has_long("--hard", "--ha"):
        yield "reset-hard"
    if discards_work(git):
        yield "discard-work"
    if discards_history(git):
        yield "discard-history"
    if skips_hooks(git):
        yield "no-verify"
    if git.subcommand == "push" and _overwrites_main(git):
        yield "force-push"


def _overwrites_main(git: GitCall) -> bool:
    forced = git.has("-f", "--force") or git.has_long("--force-with-lease", "--force-w")
    if git.has("--mirror") or (forced and git.has("--all", "--branches")):
        return True
    forced = forced or git.has("-d") or git.has_long("--delete", "--de")
    refspecs = git.operands[1:] or ([] if git.has("--tags") else ["HEAD"])
    targets = [
        spec.lstrip("+").rpartition(":")[2] for spec in refspecs if forced or spec.startswith(("+", ":"))
    ]
    if not targets:
        return False
    current = _branch_switched_to(git.call) or (git.checkout.branch() if git.checkout else None)
    mains = {*_MAIN_BRANCHES, "*", *_remote_default(git.checkout)}
    return any(
        (current if _means_current(target) else target.removeprefix("refs/").removeprefix("heads/")) in mains
        for target in targets
    )


def _means_current(target: str) -> bool:
    return target in ("HEAD", "@") or "--show-current" in target or "--abbrev-ref HEAD" in target


def _branch_switched_to(call: Call) -> str | None:
    for command in reversed(call.switches):
        _, subcommand, arguments = split_git(command.arguments)
        if subcommand in ("checkout", "switch") and "--" not in arguments:
            name = next(iter(split_flags(arguments)[1]), ".")
            if not os.path.exists(resolve(name, call.folder)) or name in _MAIN_BRANCHES:
                return name
    return None


def _remote_default(checkout: Checkout | None) -> list[str]:
    if checkout:
        path = os.path.join(checkout.common_dir, "refs/remotes/origin/HEAD")
        with suppress(OSError), open(path, encoding="utf-8", errors="replace", opener=regular_only) as file:
            return [file.readline(4096).strip().removeprefix("ref: refs/remotes/origin/")]
    return []
