"""The rows that consolidation keeps. None holds a text."""

from __future__ import annotations

from collections.abc import Sequence

from memlib.store import meta
from memlib.store.database import Database


def count_session(db: Database, every: int) -> bool:
    """True for each `every`th."""
    return meta.increment(db, "sessions") % every == 0


def keep_apart(db: Database, keys: Sequence[int]) -> None:
    with db.write():
        db.run_many("INSERT OR IGNORE INTO kept_apart VALUES (?)", [(key,) for key in keys])


def is_kept_apart(db: Database, key: int) -> bool:
    return bool(db.value("SELECT 1 FROM kept_apart WHERE key = ?", (key,)))
