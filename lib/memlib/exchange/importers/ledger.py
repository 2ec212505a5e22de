"""The rows of `moved_in`, by which a second import knows what the first one did."""

from __future__ import annotations

from typing import NamedTuple

from memlib.base.ids import text_key
from memlib.store.connection import Connection


class Entry(NamedTuple):
    key: int
    digest: int
    target: str = ""
    revision: str | None = None  # None for a memory that the import did not write, and may not rewrite


def hashed(*parts: object) -> int:
    return text_key(ascii(parts))


def find(db: Connection, key: int) -> Entry | None:
    rows = db.rows("SELECT key, digest, target, revision FROM moved_in WHERE key = ?", (key,))
    return Entry(*rows[0]) if rows else None


def record(db: Connection, entry: Entry) -> None:
    db.run("REPLACE INTO moved_in VALUES (?, ?, ?, ?)", entry)


def present_revision(db: Connection, memory_id: str) -> str | None:
    """None once the memory has been purged."""
    revision: str | None = db.value("SELECT revision FROM memories WHERE id = ?", (memory_id,))
    return revision
