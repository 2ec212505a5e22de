"""Asking the worker to mine what is new, without loading the miner."""

from __future__ import annotations

from memlib.store import jobs
from memlib.store.workspace import Workspace

JOB = "pitfalls"


def request_mining(workspace: Workspace) -> None:
    """Also with no new turn, since the files that a pitfall rests on may be gone."""
    if workspace.db.value("SELECT 1 FROM minings WHERE due UNION ALL SELECT 1 FROM pitfalls LIMIT 1"):
        jobs.enqueue(workspace.db, JOB, workspace.job_settings())
