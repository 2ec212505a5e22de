"""Which turns each memory came from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from memlib.store.connection import as_list
from memlib.store.database import Database


def add(db: Database, pairs: Iterable[tuple[str, str]]) -> None:
    """Each pair is the ids of a memory and a turn. It is skipped if either is not here."""
    db.run_many(
        "INSERT OR IGNORE INTO citations SELECT m.id, t.id FROM memories m, turns t WHERE m.id = ? AND t.id = ?",
        list(pairs),
    )


def copy(db: Database, sources: Sequence[str], target: str) -> None:
    db.run(
        "INSERT OR IGNORE INTO citations"
        " SELECT ?, turn FROM citations WHERE memory IN (SELECT value FROM json_each(?))",
        (target, as_list(sources)),
    )
