"""The words that hooks gave to agents. Each text belongs to an entry of the activity log, and goes when it does."""

from __future__ import annotations

from memlib.store.database import Database


def record(db: Database, event: str, call: str, text: str) -> None:
    """Of the activity that this transaction has just recorded. What `text` quotes has been redacted already."""
    db.run("INSERT INTO injections SELECT max(n), ?, ?, ? FROM activity", (event, call, text))
