"""Where an anchor's target is in this worktree, and whether it has changed. None of that is stored.

A stored anchor has its `target`, a `fingerprint` unless it is a folder or a glob, and `place` if it only says
where the memory applies, and so goes stale only by vanishing.
"""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import TYPE_CHECKING

from memlib.base import deadlines
from memlib.base.record import Json
from memlib.memories.anchors.worktree import Worktree, of_its_sort
from memlib.memories.model import Anchor, Memory
from memlib.memories.scopes import current_repository
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.code.contents import Contents

STALE = ("changed", "missing")
_FILE_NAME = r"[\w.-]*\.(?:[a-z]{1,2}|md|yml|[a-z]{2}[lnpxta]|[a-z]{3}[lna])"
_SPARED_SECONDS = 1.5  # of a deadline, to give the memories in
_OF_A_KEY = "k"  # how its fingerprint starts
_MIN_RENAMED_LINES = 2  # one-liners are too often alike


def is_stale(memory: Memory) -> bool:
    return any(anchor.status in STALE for anchor in memory.about)


def is_glob(path: str) -> bool:
    return any(sign in path for sign in "*?[")


def looks_like_path(target: str) -> bool:
    return "/" in target or "*" in target or ("." in target and bool(re.fullmatch(_FILE_NAME, target)))


class AnchorReader:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @cached_property
    def _repository(self) -> str | None:
        return current_repository(self._workspace)

    @cached_property
    def _tree(self) -> Worktree | None:
        return Worktree(self._workspace, self._workspace.checkout) if self._workspace.checkout else None

    def read(self, scope: str, anchors: list[Json], commit: str | None) -> list[Anchor]:
        """`commit` is where the memory was written: what existed then cannot be what the target became."""
        found = []
        for anchor in anchors:
            target, status = anchor["target"], "unknown"
            if deadlines.seconds_left() < _SPARED_SECONDS:
                deadlines.give_up("checking anchors")
            elif self._tree and (scope == self._repository or not scope.startswith("repo:")):
                target, status = locate(self._tree, anchor, commit)
                if status == "missing" and scope != self._repository:
                    status = "unknown"  # it may be in another repository
            found.append(Anchor(target=target, status=status))
        return found


def _verdict(anchor: Json, now: str) -> str:
    before = anchor.get("fingerprint")
    if anchor.get("place") or not before or before == now:
        return "fresh"
    # Fingerprints of different versions cannot be compared.
    return "changed" if before.partition(":")[0] == now.partition(":")[0] else "unknown"


def _file_verdict(anchor: Json, contents: Contents | None) -> str:
    return _verdict(anchor, contents.fingerprint_like(anchor.get("fingerprint"))) if contents else "fresh"


def locate(tree: Worktree, anchor: Json, commit: str | None) -> tuple[str, str]:
    target = anchor["target"]
    path, _, name = target.partition("::")
    if name:
        return _locate_symbol(tree, anchor, path, name, commit)
    if tree.has(path):
        contents = tree.contents(path) if anchor.get("fingerprint") and not anchor.get("place") else None
        return target, _file_verdict(anchor, contents)
    if is_glob(path):
        return target, {True: "fresh", False: "missing", None: "unknown"}[tree.has_match(path)]
    if not anchor.get("fingerprint") and not looks_like_path(path):
        return target, "unknown"  # a name that meant nothing when it was written
    if moved := _moved_file(tree, anchor, commit):
        return moved, _file_verdict(anchor, tree.contents(moved))
    return target, "missing"


def _moved_file(tree: Worktree, anchor: Json, commit: str | None) -> str | None:
    path, fingerprint = anchor["target"], anchor.get("fingerprint")
    renames = tree.renames_since(commit)
    if path.endswith("/"):  # a folder goes where its files went
        homes = {
            new.removesuffix(old[len(path) :])
            for old, new in renames.items()
            if old.startswith(path) and new.endswith(old[len(path) :])
        }
        return homes.pop() or None if len(homes) == 1 else None
    if path in renames:
        return renames[path]
    paths = tree.paths_that_may_be(path, fingerprint)
    same = [each for each in paths if fingerprint in tree.fingerprints(each)]
    namesakes = [each for each in paths if commit and os.path.basename(each) == os.path.basename(path)]
    for found in (same, namesakes):
        new = [each for each in found if tree.contents(each) and not (commit and tree.contents(each, commit))]
        if len(new) == 1:
            return new[0]
    return None


def _locate_symbol(tree: Worktree, anchor: Json, path: str, name: str, commit: str | None) -> tuple[str, str]:
    if not (fingerprint := anchor.get("fingerprint")):
        from memlib.code.languages.detection import was_always_parsed

        if tree.has(path) and not was_always_parsed(path):
            return anchor["target"], "unknown"  # it may be from before mem knew the language
    contents = tree.contents(path)
    if contents and name in contents.spans:
        return anchor["target"], _verdict(anchor, contents.spans[name].fingerprint)
    if fingerprint and fingerprint.startswith(_OF_A_KEY):
        return _locate_lost_key(tree, anchor, path, name, commit)
    if tree.has(path) and (not contents or contents.problem):
        return anchor["target"], "unknown"
    if fingerprint:
        # The file itself comes first, so that a rename within it needs no index.
        homes = [path] if tree.has(path) else [tree.renames_since(commit).get(path, path)]
        successor = (
            _successor(tree, homes, name, fingerprint, commit)
            or _successor(
                tree,
                of_its_sort(path, tree.paths_that_may_define(name, fingerprint)),
                name,
                fingerprint,
                commit,
            )
            or _reworked(tree, path, name, homes, commit)
        )
        if successor:
            return successor[0], _verdict(anchor, successor[1])
    return anchor["target"], "missing"


def _reworked(
    tree: Worktree, path: str, name: str, homes: list[str], commit: str | None
) -> tuple[str, str] | None:
    from memlib.memories.anchors.successors import reworked

    target = reworked(tree, path, name, homes, commit)
    return (target, now) if target and (now := tree.fingerprint(target)) else None


def _locate_lost_key(
    tree: Worktree, anchor: Json, path: str, name: str, commit: str | None
) -> tuple[str, str]:
    """It goes where its file went. Values are too often alike to follow it to another name."""
    if not tree.has(path):
        then = tree.contents(path, commit) if commit else None
        whole = {"target": path, "fingerprint": then and then.fingerprint}
        if not (path := _moved_file(tree, whole, commit) or ""):
            return anchor["target"], "missing"
    if not (contents := tree.contents(path)) or not contents.has_keys:
        return anchor["target"], "unknown"
    if name not in contents.spans:
        return anchor["target"], "missing"
    return f"{path}::{name}", _verdict(anchor, contents.spans[name].fingerprint)


def _successor(
    tree: Worktree, paths: list[str], name: str, fingerprint: str, commit: str | None
) -> tuple[str, str] | None:
    """The one new symbol with the same name and body; or else the same body; or else the same name."""
    last = name.rpartition(".")[2]
    ranks: dict[int, list[tuple[str, str]]] = {}
    for path in paths:
        contents = tree.contents(path)
        for other, span in contents.spans.items() if contents else ():
            same_body, same_name = span.fingerprint == fingerprint, other.rpartition(".")[2] == last
            renamed = same_body and span.end_line - span.line + 1 >= _MIN_RENAMED_LINES
            rank = 0 if same_body and same_name else 1 if renamed else 2 if other == name and commit else None
            if rank is not None and not (
                commit and (then := tree.contents(path, commit)) and other in then.spans
            ):
                ranks.setdefault(rank, []).append((f"{path}::{other}", span.fingerprint))
    best = ranks[min(ranks)] if ranks else []
    return best[0] if len(best) == 1 else None
