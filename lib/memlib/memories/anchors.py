"""What a memory is about: a file, folder, glob or symbol. Whether it is still there is never stored."""

from __future__ import annotations

import os
import re
from functools import cached_property

from memlib.base.record import Json
from memlib.memories.model import Anchor
from memlib.memories.scopes import current_repository
from memlib.store.workspace import Workspace


def make_anchor(workspace: Workspace, target: str) -> Json:
    """A path is stored from the repository's root, so that it holds in every folder and clone."""
    path, separator, symbol = target.partition("::")
    if workspace.checkout:
        root = workspace.checkout.root
        local = os.path.join(workspace.cwd, os.path.expanduser(path))
        if os.path.exists(local) or path.startswith(("/", "./", "../")):
            relative = os.path.relpath(os.path.realpath(local), root)
            if not relative.startswith(".."):
                path = relative + "/" * path.endswith("/")
    return {"target": path + separator + symbol}


class AnchorReader:
    """Tells each anchor's status in this worktree."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @cached_property
    def _repository(self) -> str | None:
        return current_repository(self._workspace)

    def read(self, scope: str, anchors: list[Json]) -> list[Anchor]:
        return [
            Anchor(target=anchor["target"], status=self._status(scope, anchor["target"]))
            for anchor in anchors
        ]

    def _status(self, scope: str, target: str) -> str:
        checkout = self._workspace.checkout
        if not checkout or (scope.startswith("repo:") and scope != self._repository):
            return "unknown"
        path, _, symbol = target.partition("::")
        if _exists(checkout.root, path):
            return "unknown" if symbol else "fresh"
        is_path = "/" in path or re.search(r"\*|^[a-z_.-]*\.[a-z]{1,4}$", path)
        return "missing" if is_path and scope == self._repository else "unknown"


def _exists(root: str, path: str) -> bool:
    if os.path.lexists(os.path.join(root, path)):
        return True
    if not re.search(r"[*?\[]", path) or os.path.isabs(path):
        return False
    import glob

    return any(glob.iglob(path if "/" in path else f"**/{path}", root_dir=root, recursive=True))
