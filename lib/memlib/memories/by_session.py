"""What sessions did to memories, and undoing it."""

from __future__ import annotations

import json
from collections.abc import Sequence

from memlib.base.record import Json, Record
from memlib.base.text import one_line
from memlib.store.activity import Activity
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.workspace import Workspace

_SESSION = "json_extract(r.source, '$.session')"


class Undone(Record):
    session: str
    forgotten: list[str]
    reverted: list[str]  # edited, superseded or forgotten by the session, and now as they were before
    kept: list[str]  # another writer has changed them since


def changes(db: Database, session: str | None, scopes: Sequence[str], limit: int) -> list[Activity]:
    """Saves, edits and feedback of one session, or else in these scopes; newest first."""
    test = f"{_SESSION} = ?1" if session else "+m.scope IN (SELECT value FROM json_each(?1))"
    selects = (
        "SELECT r.time, iif(r.action = 'add', 'save', r.action), r.source, m.id, r.content ->> 'text'"
        f" FROM revisions r CROSS JOIN memories m ON m.id = r.memory WHERE {test} ORDER BY r.rowid DESC LIMIT ?2",
        "SELECT r.time, 'feedback', r.source, m.id, r.signal || ': ' || m.text"
        f" FROM feedback r CROSS JOIN memories m ON m.id = r.memory WHERE {test} ORDER BY r.time DESC LIMIT ?2",
    )
    found = []
    for select in selects:
        for time, kind, source, memory_id, text in db.rows(select, (session or as_list(scopes), limit)):
            writer = json.loads(source)
            who = {"session": writer.get("session"), "host": writer.get("host")}
            found.append(
                Activity(time=time, kind=kind, **who, tokens=0, reason=one_line(text, 120), ids=[memory_id])
            )
    return found


def saved_in(db: Database, session: str) -> dict[str, str]:
    """The text of each active memory that the session added, by id."""
    return dict(
        db.rows(
            "SELECT m.id, m.text FROM revisions r CROSS JOIN memories m ON m.id = r.memory"
            f" WHERE {_SESSION} = ? AND r.action = 'add' AND m.state = 'active' ORDER BY r.rowid",
            (session,),
        )
    )


def sessions_that_wrote(db: Database) -> dict[str, str]:
    """When each last wrote."""
    return dict(
        db.rows(f"SELECT {_SESSION}, max(time) FROM revisions r WHERE {_SESSION} IS NOT NULL GROUP BY 1")
    )


def undo_session(workspace: Workspace, session: str) -> Undone:
    from memlib.memories import table
    from memlib.memories.writes import changing

    db = workspace.db
    outcome: dict[str, list[str]] = {"forgotten": [], "reverted": [], "kept": []}
    with changing(workspace) as source:
        for memory_id in db.column(
            f"SELECT DISTINCT memory FROM revisions r WHERE {_SESSION} = ?", (session,)
        ):
            revision, now = table.head(db, memory_id)
            before, steps = _before_session(db, revision, session)
            if before is None and now["state"] != "forgotten":
                table.revise(db, memory_id, "undo", {"state": "forgotten"}, source)
                outcome["forgotten"].append(memory_id)
            elif before is not None and steps:
                table.revise(db, memory_id, "undo", before, source)
                outcome["reverted"].append(memory_id)
            elif now["state"] != "forgotten":
                outcome["kept"].append(memory_id)
    return Undone(session=session, **outcome)


def _before_session(db: Database, revision: str | None, session: str) -> tuple[Json | None, int]:
    """The content before the session's unbroken run of changes (None if it made the memory), and their number."""
    steps = 0
    while revision:
        sql = f"SELECT parent, content, action, {_SESSION} FROM revisions r WHERE id = ?"
        [(revision, content, action, writer)] = db.rows(sql, (revision,))
        if writer != session or action == "undo":
            return json.loads(content), steps
        steps += 1
    return None, steps
