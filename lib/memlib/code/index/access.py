"""Opening a worktree's index for a query. With nothing changed, no parser is loaded and no program started."""

from __future__ import annotations

import os
import time
from typing import cast

from memlib.base.errors import StorageError
from memlib.base.settings import SETTINGS
from memlib.code.index import places
from memlib.code.index.tables import IndexDatabase, open_current
from memlib.store.workspace import Workspace

BUILD_SECONDS = 120  # what a question waits for a first build
LARGE_BUILD_SECONDS = 3  # and in a tree that is over the ceiling, which only a copy of a sibling can serve
COUNT_SECONDS = 5
_UNWRITABLE = ("read_only", "disk_full")


class CodeIndex:
    def __init__(self, db: IndexDatabase, root: str) -> None:
        self.db = db
        self.root = root

    def close(self) -> None:
        self.db.close()


def open_index(workspace: Workspace, *, refresh: float | None = 1.0, build: bool = False) -> CodeIndex | None:
    """The index of this worktree, after at most `refresh` seconds spent on changed files; None spends none.

    Where there is no sound index, `build` makes one, and otherwise the answer is None.
    """
    root = places.index_root(workspace)
    path = places.index_path(workspace, root)
    db = open_current(path)
    if db and refresh is not None:
        db = _refreshed(workspace, db, root, refresh)
    if not db and build:
        db = _built(workspace, root, path)
    elif not db and refresh is not None and os.path.exists(path):
        _leave_to_worker(
            workspace, root, "the code index is damaged or from another release, and is being rebuilt"
        )
    return CodeIndex(db, root) if db else None


def _refreshed(workspace: Workspace, db: IndexDatabase, root: str, seconds: float) -> IndexDatabase | None:
    from memlib.code.index.snapshot import read_drift

    try:
        if not read_drift(workspace, db, root).any:
            return db
    except StorageError as error:
        db.close()
        if error.code != "damaged":
            raise
        return None
    from memlib.code.index.build import bring_up_to_date

    db.close()  # the update may replace the file
    older = "answering from an older code index"
    try:
        bring_up_to_date(workspace, root, deadline=time.monotonic() + seconds)
    except TimeoutError:
        _leave_to_worker(workspace, root, f"{older}, as the changes take too long to read. Run `mem index`")
    except StorageError as error:
        workspace.warn(f"{older}: {error.message}")
    return open_current(db.path)


def _built(workspace: Workspace, root: str, path: str) -> IndexDatabase | None:
    from memlib.code.index.build import bring_up_to_date, build_in_memory

    ceiling = workspace.config.number("index.max_files")
    if (
        workspace.checkout
    ):  # worth the wait whatever is indexed unasked, but a plain folder may be a whole home
        ceiling = max(ceiling, cast(int, SETTINGS["index.max_files"].default))
    seconds = LARGE_BUILD_SECONDS if _has_more_files(workspace, root, ceiling) else BUILD_SECONDS
    try:
        bring_up_to_date(workspace, root, ceiling=ceiling, deadline=time.monotonic() + seconds)
    except TimeoutError:
        raise StorageError(
            f"the code index of {root} is not ready", "Run `mem index`, which waits for it.", code="busy"
        ) from None
    except StorageError as error:
        if error.code not in _UNWRITABLE:
            raise
        workspace.warn(f"indexing for this answer only: {error.message}")
        return build_in_memory(workspace, root, ceiling)
    return open_current(path)


def _has_more_files(workspace: Workspace, root: str, ceiling: int) -> bool:
    """Known before waiting for the lock, which a build of a large tree holds for minutes."""
    from memlib.code.index.file_list import Lister, TooManyFilesError
    from memlib.code.index.snapshot import include_patterns

    lister = Lister(root, None, include_patterns(workspace), [], workspace.env)
    try:
        lister.paths(ceiling, time.monotonic() + COUNT_SECONDS)
    except (TooManyFilesError, TimeoutError):
        return True
    return False


def _leave_to_worker(workspace: Workspace, root: str, warning: str) -> None:
    from memlib.code.index.requests import request_quietly

    workspace.warn(warning)
    request_quietly(workspace, root)
