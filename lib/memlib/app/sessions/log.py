"""`mem log`: what mem was asked, what it gave, and what was saved."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from memlib.base.errors import InvalidInputError, NotFoundError, StorageError
from memlib.base.text import one_line, storable
from memlib.memories.scopes import visible_scopes
from memlib.store import activity, visits
from memlib.store.activity import Activity
from memlib.store.workspace import Workspace

LAST = "last"
LOCK_SECONDS = 0.1
QUERY_CHARACTERS = 200


def note_query(workspace: Workspace, query: str, ids: Sequence[str], given: str = "") -> None:
    """A search never fails, or waits, for the sake of its record."""
    from memlib.store.private_spans import without_private
    from memlib.store.redactions import Redactor

    db = workspace.db
    if db.exists and db.writable:
        reason = one_line(Redactor(db).redact(storable(without_private(query)[:20_000]))[0], QUERY_CHARACTERS)
        with suppress(StorageError), db.briefly(LOCK_SECONDS):
            activity.record(workspace, "query", visible_scopes(workspace)[0], reason, ids, given)


def resolve_session(workspace: Workspace, name: str) -> str:
    """A session's id from its start. `last` is the caller's own session, or else the latest in this checkout."""
    from memlib.memories.by_session import sessions_that_wrote

    if name == LAST:
        root = workspace.checkout.root if workspace.checkout else workspace.cwd
        if session := workspace.session or visits.latest_under(workspace.db, root):
            return session
        raise NotFoundError("no agent session has run here", "`mem log` shows the ids of others.")
    known = {*visits.sessions(workspace.db), *sessions_that_wrote(workspace.db)}
    found = [name] if name in known else sorted(each for each in known if name and each.startswith(name))
    if len(found) > 1:
        raise InvalidInputError(
            f"several sessions start with {name}", f"Name one of: {', '.join(found[:5])}."
        )
    if not found:
        raise NotFoundError(f"there is no session {name[:80]!r}", "`mem log` shows their ids.")
    return found[0]


def timeline(workspace: Workspace, session: str | None, scopes: Sequence[str], limit: int) -> list[Activity]:
    """The latest `limit` entries, oldest first."""
    from memlib.memories.by_session import changes

    session = resolve_session(workspace, session) if session else None
    entries = [
        *activity.latest(workspace.db, session, scopes, limit),
        *changes(workspace.db, session, scopes, limit),
    ]
    return sorted(entries, key=lambda entry: entry.time, reverse=True)[:limit][::-1]
