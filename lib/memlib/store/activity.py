"""The record of queries and injections."""

from __future__ import annotations

import json
from collections.abc import Sequence

from memlib.base import times
from memlib.base.record import Record
from memlib.store import clock
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.workspace import Workspace

BYTES_PER_TOKEN = 4


class Activity(Record):
    time: str
    kind: str  # query, brief, injection, or what was done to a memory
    session: str | None
    host: str | None
    tokens: int
    reason: str
    ids: list[str]


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // BYTES_PER_TOKEN)


def record(
    workspace: Workspace, kind: str, scope: str, reason: str, ids: Sequence[str], given: str = ""
) -> None:
    """`given` is the text that an agent was handed. `reason` must hold no secret."""
    with workspace.db.write():
        workspace.db.run(
            "INSERT INTO activity (time, kind, session, host, scope, tokens, reason, ids)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                times.now(),
                kind,
                workspace.session,
                workspace.host,
                scope,
                estimate_tokens(given),
                reason,
                as_list(ids),
            ),
        )


def latest(db: Database, session: str | None, scopes: Sequence[str], limit: int) -> list[Activity]:
    """Of one session, or else of these scopes; newest first."""
    test = "session = ?1" if session else "scope IN (SELECT value FROM json_each(?1))"
    rows = db.rows(
        f"SELECT {', '.join(Activity._fields)} FROM activity WHERE {test} ORDER BY n DESC LIMIT ?2",
        (session or as_list(scopes), limit),
    )
    return [
        Activity(**dict(zip(Activity._fields, (*row[:-1], json.loads(row[-1])), strict=True))) for row in rows
    ]


class SessionActivity(Record):
    started: str | None
    tokens: int  # that it was told unasked since its last brief, which follows each compaction


def of_session(db: Database, session: str) -> SessionActivity:
    [(started, tokens)] = db.rows(
        "SELECT min(time), total(tokens) FILTER (WHERE kind != 'query' AND n >="
        " (SELECT coalesce(max(n), 0) FROM activity WHERE session = ?1 AND kind = 'brief'))"
        " FROM activity WHERE session = ?1",
        (session,),
    )
    return SessionActivity(started=started, tokens=int(tokens))


def tokens_by_kind(db: Database, scopes: Sequence[str], since: str) -> dict[str, int]:
    return dict(
        db.rows(
            "SELECT kind, sum(tokens) FROM activity WHERE time >= ? AND tokens"
            " AND scope IN (SELECT value FROM json_each(?)) GROUP BY kind",
            (since, as_list(scopes)),
        )
    )


def reasons_since(
    db: Database, scopes: Sequence[str], since: str, kinds: Sequence[str]
) -> list[tuple[str, str]]:
    """The kind and reason of each entry."""
    return db.rows(
        "SELECT kind, reason FROM activity WHERE time >= ? AND kind IN (SELECT value FROM json_each(?))"
        " AND scope IN (SELECT value FROM json_each(?))",
        (since, as_list(kinds), as_list(scopes)),
    )


def erase_mentions(db: Database, ids: Sequence[str], session: str | None = None) -> None:
    """A query that found a memory, or the reason for injecting it, quotes its words."""
    db.run(
        "UPDATE activity SET reason = '[purged]' WHERE session = ? OR EXISTS"
        " (SELECT value FROM json_each(ids) INTERSECT SELECT value FROM json_each(?))",
        (session, as_list(ids)),
    )


def prune(db: Database, days: int) -> None:
    with db.write():
        db.run("DELETE FROM activity WHERE time < ?", (clock.days_ago(db, days),))
