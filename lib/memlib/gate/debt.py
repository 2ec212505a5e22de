"""Reflection debt: the edits that a session has made since it last saved a memory."""

from __future__ import annotations

from memlib.base.errors import InvalidInputError
from memlib.base.text import count, one_line
from memlib.store import activity, visits
from memlib.store.database import Database
from memlib.store.workspace import Workspace

EDITS, REMINDED = "gate edit", "gate reminded"


def owed(db: Database, session: str) -> int:
    return len(visits.told(db, session, EDITS))


def add_edit(db: Database, session: str, call: str) -> None:
    visits.tell(db, session, EDITS, [call])


def was_reminded(db: Database, session: str) -> bool:
    return bool(visits.told(db, session, REMINDED))


def note_reminder(db: Database, session: str) -> bool:
    """False if a racing call came first."""
    return bool(visits.tell(db, session, REMINDED, ["yes"]))


def clear(db: Database, session: str) -> int:
    with db.write():
        edits = owed(db, session)
        for topic in (EDITS, REMINDED):
            visits.untell(db, session, topic)
    return edits


def settle(workspace: Workspace, reason: str) -> int:
    """The session has nothing to save. Returns the edits cleared."""
    from memlib.memories.scopes import visible_scopes
    from memlib.store.redactions import Redactor

    if not workspace.session:
        raise InvalidInputError(
            "debt belongs to an agent's session, and this call comes from none",
            "Make it from the session that the gate stopped.",
        )
    if not owed(workspace.db, workspace.session):
        return 0
    scope, why = visible_scopes(workspace)[0], one_line(Redactor(workspace.db).redact(reason)[0], 200)
    with workspace.db.write():
        edits = clear(workspace.db, workspace.session)
        activity.record(workspace, "settle", scope, f"nothing to save from {count(edits, 'edit')}: {why}", [])
    return edits
