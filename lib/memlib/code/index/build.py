"""Making, updating and replacing an index file, one process at a time."""

from __future__ import annotations

import gc
import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from memlib.base import files
from memlib.base.errors import StorageError
from memlib.code.index import places
from memlib.code.index.requests import after_update
from memlib.code.index.snapshot import Drift, Snapshot, include_patterns, read_drift
from memlib.code.index.tables import IndexDatabase, open_current
from memlib.code.index.update import Update
from memlib.store.workspace import Workspace

_POLL_SECONDS = 0.02
_EVERYTHING = Drift(Snapshot([], {}, {}, {}), relist=True, files=[])


class Work(NamedTuple):
    read: int
    removed: int


def bring_up_to_date(
    workspace: Workspace,
    root: str,
    *,
    deadline: float | None = None,
    ceiling: int | None = None,
    rebuild: bool = False,
) -> Work:
    """Update the index, or build it if it is missing, damaged or outdated. `ceiling` limits only a build."""
    path = places.index_path(workspace, root)
    with _turn(path, deadline), _without_collecting():
        work = None if rebuild else _update(workspace, root, path, deadline)
        if work and not (work.read or work.removed):
            return work
        work = work or _build(workspace, root, path, deadline, ceiling, borrow=not rebuild)
    after_update(workspace, root)
    return work


def build_in_memory(workspace: Workspace, root: str, ceiling: int | None) -> IndexDatabase:
    db = IndexDatabase(":memory:")
    db.create_tables()
    with _without_collecting():
        Update(workspace, db, root).run(_EVERYTHING, include_patterns(workspace), ceiling)
    return db


@contextmanager
def _turn(path: str, deadline: float | None) -> Iterator[None]:
    while True:
        with files.lock(places.lock_path(path), wait=deadline is None) as held:
            if held:
                yield
                return
        if deadline is not None and time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(_POLL_SECONDS)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A full collection is slow, and copies a fork's pages. An update leaves no cycles for it to find."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _update(workspace: Workspace, root: str, path: str, deadline: float | None) -> Work | None:
    """None if there is no sound index to update."""
    if not (db := open_current(path)):
        return None
    update = Update(workspace, db, root, deadline)
    with closing(db):
        try:
            if (drift := read_drift(workspace, db, root)).any:
                update.run(drift, include_patterns(workspace))
        except StorageError as error:
            if error.code != "damaged":
                raise
            return None
    return Work(update.read, update.removed)


def _build(
    workspace: Workspace, root: str, path: str, deadline: float | None, ceiling: int | None, *, borrow: bool
) -> Work:
    """Beside its place, so that a reader finds a whole index or none."""
    scratch = places.scratch_path(path)
    family = workspace.checkout.common_dir if workspace.checkout else None
    places.remove_database(scratch)
    try:
        with closing(IndexDatabase(scratch)) as db:
            db.create_file()
            borrowed = bool(borrow and family and _copy_sibling(workspace, db, family, path))
            db.run("PRAGMA journal_mode = MEMORY")
            if not borrowed:
                db.create_tables()
            update = Update(workspace, db, root, deadline)
            # A sibling's size shows that the user wants an index of this repository.
            update.run(_EVERYTHING, include_patterns(workspace), None if borrowed else ceiling)
            with db.write():
                db.set_state("root", root)
                db.set_state("family", family)
            db.use_wal()
        places.remove_database(path)
        with files.writing(path):
            os.replace(scratch, path)
    except StorageError as error:
        if not (borrow and error.code == "damaged"):
            raise
        return _build(workspace, root, path, deadline, ceiling, borrow=False)
    finally:
        places.remove_database(scratch)
    return Work(update.read, update.removed)


def _copy_sibling(workspace: Workspace, db: IndexDatabase, family: str, own: str) -> bool:
    """Start from the newest index of another worktree. Only files whose content differs are then parsed."""
    for path in sorted(set(places.index_paths(workspace)) - {own}, key=_modified, reverse=True):
        if not (sibling := open_current(path)):
            continue
        with closing(sibling), suppress(StorageError), sibling.translating():
            if sibling.state("family") == family:
                with db.raw.backup("main", sibling.raw, "main") as backup:
                    backup.step()
                return True
    return False


def _modified(path: str) -> float:
    with suppress(OSError):
        return os.path.getmtime(path)
    return 0
