"""Asking the worker to bring the history index up to date. Hooks import this."""

from __future__ import annotations

from memlib.code.index.places import index_root
from memlib.store import jobs
from memlib.store.workspace import Workspace


def request_history(workspace: Workspace) -> None:
    if workspace.config.flag("hooks.history"):
        jobs.enqueue(workspace.db, "history", workspace.job_settings() | {"root": index_root(workspace)})
