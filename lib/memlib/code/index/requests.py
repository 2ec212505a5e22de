"""Asking the worker for an index, and for the vectors that follow one. Hooks import this."""

from __future__ import annotations

import os
from contextlib import suppress

from memlib.base.errors import MemError
from memlib.code.index import places
from memlib.store import jobs
from memlib.store.workspace import Workspace


def request_index(workspace: Workspace) -> None:
    """Queue an update of this worktree's index, or a checkout's first build."""
    root = places.index_root(workspace)
    may_build = workspace.checkout and workspace.config.number("index.max_files")
    if may_build or os.path.exists(places.index_path(workspace, root)):
        _enqueue(workspace, root)


def request_quietly(workspace: Workspace, root: str) -> None:
    """For a query, which answers even where nothing can be written."""
    with suppress(MemError, OSError), workspace.db.briefly(1):
        _enqueue(workspace, root)


def _enqueue(workspace: Workspace, root: str) -> None:
    jobs.enqueue(workspace.db, "index", workspace.job_settings() | {"root": root})


def after_update(workspace: Workspace, root: str) -> None:
    from memlib.embed.feed import request_embedding

    try:
        with workspace.db.briefly(1):
            request_embedding(workspace, root)
    except (MemError, OSError) as error:
        workspace.warn(f"the code is indexed, but its vectors were not queued: {error}")
