"""What an agent should know at the start."""

from __future__ import annotations

from memlib.app.models import describe
from memlib.app.status import context, stats
from memlib.base.text import count
from memlib.store.workspace import Workspace


def brief(workspace: Workspace) -> str:
    here = context(workspace)
    totals = stats(workspace, here.scopes)
    health = (
        f"{count(totals.jobs_failed, 'job')} failed; `mem doctor` says more" if totals.jobs_failed else "ok"
    )
    return (
        f"Scopes: {', '.join(here.scopes)}, with {count(totals.memories, 'memory', 'memories')}.\n"
        f"Model: {describe(totals.model)}.\nHealth: {health}."
    )
