"""How far a client and a server have come with each other."""

from __future__ import annotations

import json
from typing import Any

from memlib.base.record import Record
from memlib.store.database import Database


class Progress(Record):
    """A client's, with one server."""

    pulled: Any = None  # the server's cursor
    offered: list[Any]  # our own cursors, one of which the server should hold as its receipt
    sessions: bool = False  # whether the cursors cover conversations
    synced: str | None = None


def _read(db: Database, key: str) -> Any:
    return json.loads(db.value("SELECT value FROM meta WHERE key = ?", (key,)) or "null")


def _write(db: Database, key: str, value: object) -> None:
    with db.write():
        db.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))


def progress_with(db: Database, url: str) -> Progress:
    return Progress(**_read(db, f"server {url}") or {"offered": []})


def note_progress(db: Database, url: str, progress: Progress) -> None:
    _write(db, f"server {url}", progress.fields())


def receipt_for(db: Database, client: str) -> Any:
    """The client's cursor up to which this store has all its records. It is lost and restored along with them."""
    return _read(db, f"client {client}")


def note_receipt(db: Database, client: str, cursor: object) -> None:
    _write(db, f"client {client}", cursor)
