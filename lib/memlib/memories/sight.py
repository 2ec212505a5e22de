"""Keeping a query to what one worktree sees.

A memory with several truths has a row for each wording, so that words, vectors, triggers and anchors find it by
any of them. All of its rows have `stands_for`, and those that some worktree must not see have `varies`.
"""

from __future__ import annotations

from memlib.memories.truths import Truth
from memlib.store.database import Database
from memlib.store.workspace import Workspace

SEEN = (
    "iif(t.varies IS NULL, 1, is_seen(t.stands_for, t.revision, t.scope, t.varies))"  # call `look_from` first
)
OWN_ROW = "id = coalesce(stands_for, id)"  # one for each memory, whoever looks


def look_from(workspace: Workspace) -> None:
    """Until the next call, the database is read and written as this workspace sees it, with its files as now."""
    db = workspace.db
    if not workspace.in_hook or db.viewer is not workspace:  # a hook is over before files change
        db.viewer, db.viewpoint = workspace, None
    db.define("is_seen", lambda *row: is_seen(db, *row))


def is_seen(db: Database, memory_id: str, revision: str, scope: str = "", varies: str = "[]") -> bool:
    from memlib.memories import viewpoint

    here = viewpoint.of(db)
    known = here.look_up(scope, varies)
    return here.shows(memory_id, revision) if known is None else known


def seen_truth(db: Database, memory_id: str) -> Truth:
    """A memory that only another branch has is still there for whoever names it."""
    from memlib.memories import viewpoint

    here = viewpoint.of(db)
    return here.seen(memory_id) or here.truths(memory_id)[-1]
