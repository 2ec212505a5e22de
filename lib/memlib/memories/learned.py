"""Cues that were learned from use. They are in no revision, so no export, sync or shared file has them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from memlib.base import times
from memlib.base.errors import StorageError
from memlib.memories import cues, table
from memlib.store import visits
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.workspace import Workspace

MAX_LEARNED = 3  # for each memory; a new one takes the place of the oldest
WAITING_DAYS = 7  # for a conversation that may never be captured
LOCK_SECONDS = 0.1
_IN_LIST = "IN (SELECT value FROM json_each(?))"


class Lookup(NamedTuple):
    memory: str
    started: str  # when a search found it
    time: str  # when it was opened, or said to be right
    is_right: bool


def note_lookup(workspace: Workspace, memory_id: str, *, is_right: bool = False) -> None:
    """If this session had to search for the memory. Reading never fails, or waits, for the sake of this."""
    db, session = workspace.db, workspace.session
    if not session or not db.writable or memory_id in visits.told(db, session, visits.MEMORIES):
        return
    started = db.value(
        "SELECT max(time) FROM activity, json_each(ids) WHERE session = ? AND kind = 'query' AND value = ?",
        (session, memory_id),
    )
    if not started:
        return
    with suppress(StorageError), db.briefly(LOCK_SECONDS), db.write():
        db.run("DELETE FROM lookups WHERE time < ?", (times.now(-WAITING_DAYS * times.DAY),))
        db.run(
            "INSERT INTO lookups VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET is_right = max(is_right, ?5)",
            (session, memory_id, started, times.now(), is_right),
        )


def lookups_of(db: Database, session: str) -> list[Lookup]:
    sql = f"SELECT {', '.join(Lookup._fields)} FROM lookups WHERE session = ? ORDER BY time"
    return list(map(Lookup._make, db.rows(sql, (session,))))


def drop_lookups(db: Database, session: str | None, memory_ids: Iterable[str]) -> None:
    db.run(f"DELETE FROM lookups WHERE session = ? AND memory {_IN_LIST}", (session, as_list(memory_ids)))


def add(db: Database, memory_id: str, session_row: int, text: str) -> None:
    if text in cues.learned_by(db, memory_id):
        return
    db.run(
        "INSERT INTO learned_cues (memory, session, text) VALUES (?, ?, ?)", (memory_id, session_row, text)
    )
    db.run(
        "DELETE FROM learned_cues WHERE n IN"
        " (SELECT n FROM learned_cues WHERE memory = ? ORDER BY n DESC LIMIT -1 OFFSET ?)",
        (memory_id, MAX_LEARNED),
    )
    _reindex(db, [memory_id])


def drop_of_memory(db: Database, memory_id: str) -> None:
    _reindex(db, db.column("DELETE FROM learned_cues WHERE memory = ? RETURNING memory", (memory_id,)))


def drop_of_sessions(db: Database, session_rows: Sequence[int]) -> bool:
    """Returns whether they had taught any."""
    sql = f"DELETE FROM learned_cues WHERE session {_IN_LIST} RETURNING memory"
    taught = db.column(sql, (as_list(session_rows),))
    _reindex(db, taught)
    return bool(taught)


def _reindex(db: Database, memory_ids: list[str]) -> None:
    if memory_ids:
        sql = f"SELECT n FROM memories WHERE coalesce(stands_for, id) {_IN_LIST}"
        table.rederive(db, db.column(sql, (as_list(memory_ids),)))
