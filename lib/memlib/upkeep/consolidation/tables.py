"""The rows that consolidation keeps and copies. None holds a text."""

from __future__ import annotations

from collections.abc import Sequence

from memlib.base.ids import new_id
from memlib.store.connection import as_list
from memlib.store.database import Database


def count_session(db: Database, every: int) -> bool:
    """True for each `every`th."""
    with db.write():
        counted = db.value(
            "INSERT INTO meta VALUES ('sessions', 1) ON CONFLICT DO UPDATE SET value = value + 1 RETURNING value"
        )
    return int(counted) % every == 0


def keep_apart(db: Database, keys: Sequence[int]) -> None:
    with db.write():
        db.run_many("INSERT OR IGNORE INTO kept_apart VALUES (?)", [(key,) for key in keys])


def is_kept_apart(db: Database, key: int) -> bool:
    return bool(db.value("SELECT 1 FROM kept_apart WHERE key = ?", (key,)))


def copy_evidence(db: Database, sources: Sequence[str], merged: str) -> None:
    """The sources keep their own, so that undoing has nothing to put back."""
    among = "memory IN (SELECT value FROM json_each(?))"
    events = db.column(f"SELECT id FROM feedback WHERE {among} ORDER BY time, place, id", (as_list(sources),))
    db.run_many(
        "INSERT INTO feedback (id, memory, place, signal, weight, time, source, situation)"
        " SELECT ?, ?, ?, signal, weight, time, source, situation FROM feedback WHERE id = ?",
        [(new_id(), merged, place, event) for place, event in enumerate(events)],
    )
    db.run(
        f"INSERT OR IGNORE INTO citations SELECT ?, turn FROM citations WHERE {among}",
        (merged, as_list(sources)),
    )
