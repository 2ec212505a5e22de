"""Whether a git command discards uncommitted work, or history that nothing else holds."""

from __future__ import annotations

import os
import re

from memlib.gate.rules.calls import resolve
from memlib.gate.rules.git_calls import GitCall

_EXTENSION = r"[A-Za-z_]\.[A-Za-z]\w*$"
_AT_ONCE = ("now", "all")


def discards_work(git: GitCall) -> bool:
    """Judged by the command alone: by the time it runs, the files may have changed."""
    verb = "".join(git.operands[:1])
    match git.subcommand:
        case "checkout":
            return git.is_forced or (_checks_out_files(git) and not _settles_conflict(git))
        case "restore":
            only_unstages = git.has("-S") or git.has_long("--staged", "--st")
            return (git.has("-W", "--worktree") or not only_unstages) and not _settles_conflict(git)
        case "switch":
            return git.is_forced or git.has_long("--discard-changes", "--di")
        case "clean":
            return not git.has("-n") and (git.is_forced or "requireforce" in " ".join(git.own).lower())
        case "stash":
            return verb in ("drop", "clear")
        case "rm":
            return git.is_forced and not git.has("--cached", "-n")
        case "worktree":
            return git.is_forced and verb == "remove"
        case "submodule":
            return git.is_forced and verb in ("deinit", "update")
        case "checkout-index":
            return git.is_forced and not git.has("--prefix")
        case "read-tree":
            return git.has("--reset") and git.has("-u") and not git.has("-n")
        case "show":  # `git show HEAD:a.py > a.py`
            written = {os.path.normpath(path) for path in git.call.command.writes_to}
            return any(os.path.normpath(each.partition(":")[2]) in written for each in git.operands)
    return False


def _checks_out_files(git: GitCall) -> bool:
    if git.has("-b", "-B", "--orphan", "--detach", "-t", "--track"):
        return False
    if git.has("-p", "--patch", "--pathspec-from-file") or len(git.operands) > 1:
        return True
    if "--" in git.arguments:
        return git.arguments[-1] != "--" or git.call.is_fed
    return any(_is_path(git, word) for word in git.operands)


def _is_path(git: GitCall, word: str) -> bool:
    if word.startswith((".", ":", "/")) or word.endswith("/") or "*" in word or "--name-only" in word:
        return True  # no branch has such a name
    if not re.search(_EXTENSION, word) and not (word and os.path.lexists(resolve(word, git.folder))):
        return False
    return not (git.checkout and git.checkout.git("for-each-ref", "--count=1", *_refs_named(word)))


def _refs_named(name: str) -> list[str]:
    return [f"refs/{kind}/{name}" for kind in ("heads", "tags", "remotes", "remotes/*")]


def _settles_conflict(git: GitCall) -> bool:
    return git.has("--ours", "--theirs") and "." not in git.operands


def discards_history(git: GitCall) -> bool:
    match git.subcommand:
        case "filter-branch" | "filter-repo":
            return not git.has("--analyze", "--version")
        case "reflog":
            return git.operands[:1] in (["expire"], ["delete"], ["drop"]) and not git.has("-n")
        case "prune":
            return not git.has("-n")
        case "gc":
            expiries = [git.options.get("--prune", ""), *(word.partition("=")[2] for word in git.own)]
            return any(expiry in _AT_ONCE for expiry in expiries)
        case "update-ref":
            ref = "".join(git.operands[:1])
            if ref.startswith("refs/heads/"):
                return _strands_commits(git, [ref.removeprefix("refs/heads/")], git.operands[1:2])
            return git.has("-d") and ref in ("HEAD", "refs/stash")
        case "checkout" | "switch":
            names = [name for option, name in git.options.items() if option in ("-B", "-C", "--force-create")]
            return _strands_commits(git, names, git.operands[:1] or ["HEAD"])
        case "branch":
            return _branch_strands_commits(git)
    return False


def _branch_strands_commits(git: GitCall) -> bool:
    if git.has("-r", "--remotes") or not (git.is_forced or git.has("-D", "-M", "-C")):
        return False
    if git.has("-D", "-d", "--delete"):
        return git.call.is_fed or _strands_commits(git, git.operands, [])
    if git.has("-M", "-m", "--move", "-C", "-c", "--copy"):
        return _strands_commits(git, git.operands[-1:], git.operands[:-1] or ["HEAD"])
    return _strands_commits(git, git.operands[:1], git.operands[1:] or ["HEAD"])


def _strands_commits(git: GitCall, branches: list[str], kept: list[str]) -> bool:
    """Whether the branches have a commit that no other branch or tag has, nor `kept`. If unsure, they do."""
    if not branches:
        return False
    if not git.checkout or any(set(name) & set("$`*?[{") for name in branches):
        return True
    lost = [f"refs/heads/{name}" for name in branches]
    others = [*(f"--exclude={name}" for name in branches), "--branches", "--remotes", "--tags"]
    found = git.checkout.git(
        "rev-list", "-1", "--ignore-missing", *lost, "--not", *others, "--end-of-options", *kept, "--"
    )
    return found != ""
