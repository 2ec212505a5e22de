"""Reading the archive."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.embed.feed import Feed
from memlib.memories.scopes import visible_scopes
from memlib.sessions.model import Session, Turn
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.workspace import Workspace

UNFILED = "space:unfiled"  # for conversations that were held outside any repository
LAST = "last"
EMBEDDED_CHARACTERS = 3_000  # the rest of a long turn is mostly pasted, and is found by its words
FEED = Feed(
    "turns",
    f"SELECT sequence, scope, text_key AS key, coalesce(speaker || ': ', '') || substr(text, 1, {EMBEDDED_CHARACTERS})"
    " AS text FROM turns WHERE sequence IS NOT NULL",
)
_SESSION_COLUMNS = ", ".join(Session._fields)
_TURN_COLUMNS = ", ".join(
    {"session": "s.id", "host": "s.host"}.get(name, f"t.{name}") for name in Turn._fields
)
_IN_LIST = "IN (SELECT value FROM json_each(?))"


def archive_scopes(workspace: Workspace, scopes: Sequence[str]) -> list[str]:
    """Outside a repository, the conversations that were held outside one count as near."""
    nearby = not workspace.checkout and list(scopes) == visible_scopes(workspace)
    return [*scopes, UNFILED] if nearby else list(scopes)


def select_sessions(db: Database, clauses: str, bindings: Sequence[Any] = ()) -> dict[int, Session]:
    """By row number, in the order that `clauses` give."""
    rows = db.rows(f"SELECT n, {_SESSION_COLUMNS} FROM sessions {clauses}", bindings)
    return {n: Session(**dict(zip(Session._fields, rest, strict=True))) for n, *rest in rows}


def select_turns(db: Database, clauses: str, bindings: Sequence[Any] = ()) -> Iterator[tuple[int, Turn]]:
    """Each with its row number. `clauses` may speak of the turn `t` and its session `s`."""
    sql = f"SELECT t.n, {_TURN_COLUMNS} FROM turns t CROSS JOIN sessions s ON s.n = t.session {clauses}"
    for n, *rest in db.stream(sql, bindings):
        fields: dict[str, Any] = dict(zip(Turn._fields, rest, strict=True))
        fields.update(failed=bool(fields["failed"]), files=json.loads(fields["files"] or "[]"))
        yield n, Turn(**fields)


def list_sessions(
    db: Database,
    scopes: Sequence[str],
    limit: int | None,
    *,
    since: str | None = None,
    until: str | None = None,
    host: str | None = None,
    state: str = "active",
) -> list[Session]:
    """The most recent first."""
    clauses = (
        f"WHERE scope {_IN_LIST} AND state = ? AND turns AND ended >= ? AND started <= ? AND host = coalesce(?, host)"
        " ORDER BY ended DESC, n DESC LIMIT ?"
    )
    bindings = (as_list(scopes), state, since or "", until or "9", host, -1 if limit is None else limit)
    return list(select_sessions(db, clauses, bindings).values())


def find_session(workspace: Workspace, name: str) -> tuple[int, Session]:
    """By its id or the start of it; `last` is the latest here. One that recall covers wins over one elsewhere."""
    db, near = workspace.db, archive_scopes(workspace, visible_scopes(workspace))
    if name == LAST:
        latest = f"WHERE scope {_IN_LIST} AND state = 'active' AND turns AND parent IS NULL ORDER BY ended DESC, n DESC"
        found = select_sessions(db, latest + " LIMIT 1", (as_list(near),))
    else:
        found = select_sessions(db, "WHERE id = ?", (name,)) or select_sessions(
            db, "WHERE id > ?1 AND id < ?1 || char(1114111) AND ?1 != '' LIMIT 50", (name,)
        )
    found = {n: each for n, each in found.items() if each.scope in near} or found
    if len(found) > 1:
        found = {n: each for n, each in found.items() if not each.parent} or found
    if len(found) > 1:
        ids = ", ".join(f"{each.id} ({each.scope})" for each in list(found.values())[:5])
        raise InvalidInputError(f"several sessions match {name}", f"Name one of: {ids}.")
    if not found:
        raise NotFoundError(
            f"there is no session {name[:80]!r} in the archive", "`mem session list` shows them."
        )
    return next(iter(found.items()))


def turns_of(db: Database, session_row: int, after: int = 0) -> Iterator[tuple[int, Turn]]:
    """A session's turns in order, from the one after row `after`."""
    # Sorting only the row numbers keeps a long session's text out of memory.
    rows = "SELECT n FROM turns WHERE session = ? AND n > ?"
    return select_turns(db, f"WHERE t.n IN ({rows}) ORDER BY t.n", (session_row, after))


def turns_by_rows(db: Database, rows: Sequence[int]) -> dict[int, Turn]:
    return dict(select_turns(db, f"WHERE t.n {_IN_LIST} ORDER BY t.n", (as_list(rows),)))


def turn_in_context(db: Database, turn_id: str, reach: int = 2) -> list[Turn]:
    """A turn, with up to `reach` on each side. Empty if there is no such turn."""
    rows = db.column(
        """
        WITH it AS (SELECT t.n, t.session FROM turns t JOIN sessions s ON s.n = t.session
                    WHERE t.id = ?1 AND s.state = 'active')
        SELECT * FROM (SELECT t.n FROM it, turns t USING (session) WHERE t.n <= it.n ORDER BY t.n DESC LIMIT ?2 + 1)
        UNION ALL
        SELECT * FROM (SELECT t.n FROM it, turns t USING (session) WHERE t.n > it.n ORDER BY t.n LIMIT ?2)
        """,
        (turn_id.strip().strip("[]").lower(), reach),
    )
    return list(turns_by_rows(db, rows).values())


def has_turns(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM turns LIMIT 1"))


def count_archive(db: Database, scopes: Sequence[str]) -> tuple[int, int]:
    """How many sessions and turns there are."""
    sql = f"SELECT count(*), total(turns) FROM sessions WHERE state = 'active' AND turns AND scope {_IN_LIST}"
    [(sessions, turns)] = db.rows(sql, (as_list(scopes),))
    return sessions, int(turns)
