"""Single values that the database keeps under a key, for whoever has no table of its own."""

from __future__ import annotations

import json
from typing import Any

from memlib.store.connection import Connection

OUTDATED_TERMS = "outdated terms"  # set by a migration: by table, the last row whose search terms are old


def get(db: Connection, key: str) -> Any:
    """What `put` left there, or None."""
    return json.loads(db.value("SELECT value FROM meta WHERE key = ?", (key,)) or "null")


def put(db: Connection, key: str, value: object) -> None:
    with db.write():
        db.run("REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))


def increment(db: Connection, key: str) -> int:
    """Add one to a counter, and return it."""
    sql = "INSERT INTO meta VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1 RETURNING value"
    with db.write():
        return int(db.value(sql, (key,)))
