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
    store: int | None = None  # where a note was read; unknown if release 0.1 read it
    place: int | None = None


_SELECT = f"SELECT {', '.join(Entry._fields)} FROM moved_in"


def hashed(*parts: object) -> int:
    return text_key(ascii(parts))


def find(db: Connection, key: int) -> Entry | None:
    rows = db.rows(f"{_SELECT} WHERE key = ?", (key,))
    return Entry(*rows[0]) if rows else None


def record(db: Connection, entry: Entry) -> None:
    db.run("REPLACE INTO moved_in VALUES (?, ?, ?, ?, ?, ?)", entry)


def remove(db: Connection, entry: Entry) -> None:
    db.run("DELETE FROM moved_in WHERE key = ?", (entry.key,))


def of_notes(db: Connection) -> list[Entry]:
    return [Entry(*row) for row in db.rows(f"{_SELECT} WHERE store IS NOT NULL")]


def present_revision(db: Connection, memory_id: str) -> str | None:
    """None once the memory has been purged."""
    revision: str | None = db.value("SELECT revision FROM memories WHERE id = ?", (memory_id,))
    return revision


def present_scope(db: Connection, memory_id: str) -> str | None:
    scope: str | None = db.value("SELECT scope FROM memories WHERE id = ?", (memory_id,))
    return scope
