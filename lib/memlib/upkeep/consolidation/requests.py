"""Asking the worker to consolidate. Hooks import this."""

from __future__ import annotations

from memlib.store import jobs
from memlib.store.workspace import Workspace

JOB = "consolidate"


def request_consolidation(workspace: Workspace) -> None:
    """It names the files that hold the settings, so that switching it or the provider off stops what is queued."""
    paths = workspace.paths
    named = {"user_config": paths.user_config, "system_config": paths.system_config}
    with workspace.db.write():
        jobs.drop(workspace.db, JOB)  # one that has failed starts afresh
        jobs.enqueue(workspace.db, JOB, {"files": named, "embedding": workspace.job_settings()})
