"""The rows that distilling keeps: how far each session has got. None holds a text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from memlib.store.connection import as_list
from memlib.store.database import Database


class Progress(NamedTuple):
    through: int = 0  # the row of the last turn that is done
    summary: str | None = None  # a memory's id
    setbacks: int = 0  # malformed replies and extra tries, since the last good reply


def progress_of(db: Database, session_row: int) -> Progress:
    rows = db.rows("SELECT through, summary, setbacks FROM distillations WHERE session = ?", (session_row,))
    return Progress(*rows[0]) if rows else Progress()


def advance(db: Database, session_row: int, through: int, summary: str | None = None) -> None:
    with db.write():
        db.run(
            "INSERT INTO distillations (session, through, summary) VALUES (?1, ?2, ?3)"
            " ON CONFLICT DO UPDATE SET through = ?2, summary = coalesce(?3, summary), setbacks = 0",
            (session_row, through, summary),
        )


def count_setback(db: Database, session_row: int) -> None:
    with db.write():
        db.run(
            "INSERT INTO distillations (session, setbacks) VALUES (?, 1)"
            " ON CONFLICT DO UPDATE SET setbacks = setbacks + 1",
            (session_row,),
        )


def unfinished(db: Database, scopes: Sequence[str], since: str, limit: int | None) -> list[int]:
    """The latest sessions with turns left to distil, oldest first, so that later decisions replace earlier ones."""
    return db.column(
        "SELECT s.n FROM sessions s LEFT JOIN distillations d ON d.session = s.n"
        " WHERE s.scope IN (SELECT value FROM json_each(?)) AND s.state = 'active' AND s.parent IS NULL"
        " AND s.ended >= ? AND EXISTS (SELECT 1 FROM turns WHERE session = s.n AND n > coalesce(d.through, 0))"
        " ORDER BY s.ended DESC, s.n DESC LIMIT ?",
        (as_list(scopes), since, -1 if limit is None else limit),
    )[::-1]
