"""Following an anchor through git's history, which finds a target that was renamed and later edited."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

from memlib.base.git import Checkout
from memlib.memories import reads, table, writes
from memlib.memories.anchors.status import is_glob, locate
from memlib.memories.anchors.trees import Before, git
from memlib.memories.scopes import require_checkout
from memlib.store.workspace import Workspace

MAX_MOVES = 5
COMMITS_READ = 20  # for each move


class _Commit(Before):
    """Whatever a commit moved is among the files that it changed."""

    @cached_property
    def _changed(self) -> list[str]:
        names = git(
            self.checkout, "diff", "--name-only", "--no-renames", "-z", f"{self.commit}^", self.commit
        )
        return list(filter(None, names.split("\0")))

    def paths_that_may_define(self, name: str, fingerprint: str | None) -> list[str]:
        return self._changed

    def paths_changed(self) -> list[str]:
        return self._changed

    def holds(self, target: str) -> bool:
        return bool(self.fingerprint(target)) if "::" in target else self.has(target)


def traced(workspace: Workspace, checkout: Checkout, target: str, end: str | None) -> str | None:
    """What `target` had become by the commit `end`. None if it never moved, or is gone."""
    if not end or is_glob(target.partition("::")[0]) or target.startswith(("/", "..")):
        return None
    last, commits = _Commit(workspace, checkout, end), end
    for moves in range(MAX_MOVES + 1):
        if last.holds(target):
            return target if moves else None
        if not (removal := _removal(workspace, checkout, target, commits)):
            break
        before, after = removal
        anchor = {"target": target, "fingerprint": before.fingerprint(target)}
        target, status = locate(after, anchor, before.commit)
        if status == "missing":
            break
        commits = f"{after.commit}..{end}"
    return None


def _removal(
    workspace: Workspace, checkout: Checkout, target: str, commits: str
) -> tuple[_Commit, _Commit] | None:
    """The last commit that had the target, and the one after it."""
    path, _, name = target.partition("::")
    search = [f"-G{'|'.join(words)}"] if (words := re.findall(r"\w+", name)) else []
    options = (f"-{COMMITS_READ}", "-s", "--no-show-signature", "--min-parents=1", "--format=%H %P", *search)
    for line in git(checkout, "log", *options, commits, "--", path or ".").splitlines():
        after, before = (_Commit(workspace, checkout, commit) for commit in line.split()[:2])
        if before.holds(target):
            return before, after
    return None


def note_moves(workspace: Workspace, memory_ids: Sequence[str]) -> None:
    """Store where these memories' targets are now. The fingerprints stay, so what is stale remains so."""
    db, checkout = workspace.db, require_checkout(workspace)
    for memory in reads.by_ids(workspace, memory_ids):
        revision, content = table.head(db, memory.id)
        if revision != memory.revision:
            continue
        anchors = []
        for anchor, now in zip(content["anchors"], memory.about, strict=True):
            moved = now.status == "missing" and traced(workspace, checkout, now.target, checkout.commit())
            anchors.append(anchor | {"target": moved or now.target})
        if anchors != content["anchors"]:
            with writes.changing(workspace) as source:
                if table.head(db, memory.id)[0] == revision:
                    table.revise(db, memory.id, "share", {"anchors": anchors}, source)
