"""Keeping the history index up to date: the worker's job, and the same work done at once."""

from __future__ import annotations

import os
import time
from contextlib import closing

from memlib.base import files, times
from memlib.base.errors import StorageError
from memlib.base.record import Json
from memlib.code.index.places import index_root
from memlib.history import commits, conversations, tables
from memlib.history.tables import HistoryIndex
from memlib.memories.scopes import current_repository
from memlib.sessions.reads import UNFILED
from memlib.store.connection import sidecars
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace

UNUSED_DAYS = 60


def run_job(workspace: Workspace, settings: Json) -> bool:
    if not os.path.isdir(settings["root"]):
        return True
    return update_slice(workspace.for_job(settings).moved_to(settings["root"]))


def update_now(workspace: Workspace) -> None:
    while not update_slice(workspace):
        pass


def update_slice(workspace: Workspace) -> bool:
    """Read the latest of the commits and conversations that are waiting. True if none is left."""
    path = tables.index_path(workspace)
    with files.lock(path + ".lock"):
        with closing(tables.open_index(workspace) or tables.create_index(workspace)) as index:
            try:
                return _update(workspace, index)
            except StorageError as error:
                if error.code != "damaged" or path not in error.message:
                    raise
        files.remove(path, *sidecars(path))
        return False


def _update(workspace: Workspace, index: HistoryIndex) -> bool:
    checkout, db, root = workspace.checkout, workspace.db, index_root(workspace)
    has_read = False
    if checkout:
        commits.follow_head(index, checkout)
        has_read = commits.read_batch(index, checkout, Redactor(db))
    # A folder with no git has no scope of its own, so its conversations are known by where they were held.
    scope, folder = (current_repository(workspace), None) if checkout else (UNFILED, root)
    waiting = conversations.waiting_sessions(index, db, scope, folder)
    for session in list(waiting)[: conversations.BATCH]:
        conversations.read_session(index, db, session, waiting.pop(session), root)
    if has_read or waiting:
        return False
    if checkout:
        conversations.settle_shell_writes(index, checkout)
    return True


def forget_sessions(workspace: Workspace) -> None:
    """Take purged conversations out of every index of this store now, not at each one's next update."""
    purged = workspace.db.column("SELECT n FROM sessions WHERE state = 'purged'")
    for path in tables.paths_of_store(workspace):
        with files.lock(path + ".lock"), closing(HistoryIndex(path)) as index:
            try:
                conversations.drop_sessions(index, purged)
                index.compact_index("tokens")
                index.run("PRAGMA wal_checkpoint(TRUNCATE)")
            except StorageError:
                files.remove(path, *sidecars(path))


def evict_indexes(workspace: Workspace) -> None:
    for path in tables.paths_of_store(workspace):
        if os.path.getmtime(path) < time.time() - UNUSED_DAYS * times.DAY:
            files.remove(path, *sidecars(path), path + ".lock")
