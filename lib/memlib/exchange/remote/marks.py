"""How far a client and a server have come with each other."""

from __future__ import annotations

from typing import Any

from memlib.base.record import Record
from memlib.store import meta
from memlib.store.database import Database


class Progress(Record):
    """A client's, with one server."""

    pulled: Any = None  # the server's cursor
    offered: list[Any]  # our own cursors, one of which the server should hold as its receipt
    sessions: bool = False  # whether the cursors cover conversations
    synced: str | None = None
    refused: int = 0  # how many records the cursors have passed over


def progress_with(db: Database, url: str) -> Progress:
    return Progress(**meta.get(db, f"server {url}") or {"offered": []})


def note_progress(db: Database, url: str, progress: Progress) -> None:
    meta.put(db, f"server {url}", progress.fields())


def retry_refused(db: Database, url: str) -> None:
    """If records were passed over, have the next exchange start from the beginning."""
    if progress_with(db, url).refused:
        note_progress(db, url, progress_with(db, url).replace(offered=[]))


def receipt_for(db: Database, client: str) -> Any:
    """The client's cursor up to which this store has all its records. It is lost and restored along with them."""
    return meta.get(db, f"client {client}")


def note_receipt(db: Database, client: str, cursor: object) -> None:
    meta.put(db, f"client {client}", cursor)
