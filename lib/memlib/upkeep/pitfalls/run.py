"""Mining the conversations that have changed. The work depends on what is new, not on the archive's size."""

from __future__ import annotations

import math
import time
from functools import cache

from memlib.base import files
from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.memories.scopes import USER
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.workspace import Workspace
from memlib.upkeep.pitfalls import calls, lessons, proof, tables
from memlib.upkeep.pitfalls.fixes import WINDOW, fixes_in
from memlib.upkeep.pitfalls.hints import write_hints
from memlib.upkeep.pitfalls.requests import JOB

SLICE_SECONDS = 5.0
BATCH = 5_000  # calls
LOOK_BACK = 4 * WINDOW  # calls of any tool that are read again: their results and fixes may have come since
_CALLS = "session = ?1 AND (role = 'tool') = 1"


def run_job(workspace: Workspace, settings: Json) -> bool:
    return _mine(workspace.moved_to("/").for_job(settings), time.monotonic() + SLICE_SECONDS)


def mine_now(workspace: Workspace) -> None:
    if workspace.db.exists:
        with workspace.db.holding_worker(), files.lock(f"{workspace.db.path}.{JOB}.job.lock"):
            _mine(workspace, math.inf)


def settle_now(workspace: Workspace) -> None:
    """After a conversation has been forgotten, restored or purged."""
    with workspace.db.holding_worker(), files.lock(f"{workspace.db.path}.{JOB}.job.lock"):
        tables.reopen_verdicts(workspace.db)  # the worker may just have given one on the old evidence
        _settle(workspace)


def _learns(workspace: Workspace, scope: str) -> bool:
    try:
        return workspace.moved_to(lessons.root_of(workspace.db, scope) or "/").config.flag("pitfalls.learn")
    except InvalidInputError:  # one repository's broken settings must not stop the rest
        return False


def _mine(workspace: Workspace, deadline: float) -> bool:
    """Returns whether all is done."""
    db = workspace.db

    @cache
    def trackers(scope: str) -> list[proof.Tracker]:
        return [
            proof.Tracker(db, row) for row in tables.select(db, "proven AND scope IN (?, ?)", scope, USER)
        ]

    waiting = (
        "FROM minings m INDEXED BY minings_due CROSS JOIN sessions s ON s.n = m.session"
        " WHERE m.due AND s.state = 'active'"
    )
    scopes = [scope for scope in db.column(f"SELECT DISTINCT s.scope {waiting}") if _learns(workspace, scope)]
    for session, through, due, scope, root in db.rows(
        f"SELECT s.n, m.through, m.due, s.scope, coalesce(s.worktree, s.cwd) {waiting}"
        " AND s.scope IN (SELECT value FROM json_each(?))",
        (as_list(scopes),),
    ):
        is_done = False
        while not is_done:
            if time.monotonic() > deadline:
                return False
            start, end, is_done = _next_batch(db, session, through)
            seen = calls.select(
                db, f"WHERE {_CALLS} AND t.n BETWEEN ?2 AND ?3 ORDER BY t.n", (session, start, end)
            )
            found, through = list(fixes_in(seen, root)), end
            with db.write():
                for each in found:
                    tables.add_fix(db, scope, each)
                for tracker in trackers(scope):
                    tracker.note(seen)
                tables.note_mined(db, session, through, due if is_done else 0)
    _settle(workspace)
    return True


def _next_batch(db: Database, session: int, through: int) -> tuple[int, int, bool]:
    """Its first and last row, and whether it is the session's last."""
    sql = f"SELECT n FROM turns WHERE {_CALLS} AND n"
    start = db.value(f"{sql} <= ?2 ORDER BY n DESC LIMIT 1 OFFSET {LOOK_BACK}", (session, through)) or 0
    if end := db.value(f"{sql} > ?2 ORDER BY n LIMIT 1 OFFSET {BATCH}", (session, through)):
        return start, end, False
    return start, db.value(f"{sql} ORDER BY n DESC LIMIT 1", (session,)) or 0, True


def _settle(workspace: Workspace) -> None:
    db = workspace.db
    changed = tables.select(db, "due")
    for row in changed:
        if row.erased:
            lessons.follow_erasure(workspace, row)
    for row in tables.select(db, "memory IS NOT NULL AND footing != '' AND verdict NOT IN ('', 'works')"):
        if lessons.has_lost_footing(db, row.scope, row.footing.split()) != (row.verdict == proof.GONE):
            changed.append(row)
    if not changed:
        return
    # A general form's verdict decides whether a narrower one is needed.
    rows = {each.n for row in changed for each in (row, *tables.overlapping(db, row))}
    for row in tables.select(db, "n IN (SELECT value FROM json_each(?))", as_list(rows)):
        lessons.settle(workspace, row)
    for n in sorted(rows):
        for row in tables.select(db, "n = ?", n):
            lessons.promote(db, row)
    for row in tables.select(db, "due"):
        lessons.settle(workspace, row)
    write_hints(db)
