"""Letting one blocked call through: the agent asks, a person approves, and the gate uses the approval once."""

from __future__ import annotations

from memlib.base import times
from memlib.base.errors import ConflictError, InvalidInputError, MemError, NotFoundError
from memlib.base.ids import new_id
from memlib.base.record import Record
from memlib.base.text import one_line
from memlib.gate import calls
from memlib.hosts import callers
from memlib.hosts.actions import Action
from memlib.store import activity, clock
from memlib.store.database import Database
from memlib.store.workspace import Workspace

OPEN_SECONDS = times.DAY  # how long a request waits, and how long an approval holds
_LOGGED_CHARACTERS = 200


class Override(Record):
    id: str
    state: str  # blocked, requested, approved, rejected, used or expired
    updated: str
    session: str | None
    host: str | None
    tool: str
    cwd: str
    call: str  # without secrets
    blocked_by: str
    reason: str  # the agent's


def _select(db: Database, test: str, *bindings: object) -> list[Override]:
    """Oldest first."""
    rows = db.rows(f"SELECT {', '.join(Override._fields)} FROM overrides WHERE {test} ORDER BY n", bindings)
    found = [Override(**dict(zip(Override._fields, row, strict=True))) for row in rows]
    oldest = times.now(-OPEN_SECONDS)
    return [
        each.replace(state="expired")
        if each.state in ("requested", "approved") and each.updated < oldest
        else each
        for each in found
    ]


def note_block(workspace: Workspace, action: Action, reason: str) -> str:
    """Remember a blocked call, and return the id for the denial to name. A retry gets the same id."""
    db, digest = workspace.db, calls.digest_of(workspace.session, action)
    shown = [
        calls.without_secrets(db, each) for each in (action.tool, action.cwd, calls.described(action), reason)
    ]
    with db.write():
        if known := db.value("SELECT id FROM overrides WHERE digest = ? AND state != 'used'", (digest,)):
            db.run(
                "UPDATE overrides SET blocked_by = ?, updated = ? WHERE id = ? AND state = 'blocked'",
                (shown[-1], times.now(), known),
            )
            return str(known)
        db.run(
            "INSERT INTO overrides (id, digest, state, updated, session, host, tool, cwd, call, blocked_by)"
            " VALUES (?, ?, 'blocked', ?, ?, ?, ?, ?, ?, ?)",
            (made := new_id(), digest, times.now(), workspace.session, workspace.host, *shown),
        )
    return made


def use_approval(workspace: Workspace, action: Action) -> bool:
    """True once, for the matching call, if a person approved it."""
    db, test = workspace.db, "digest = ?1 AND state = 'approved' AND updated >= ?2"
    wanted = (calls.digest_of(workspace.session, action), times.now(-OPEN_SECONDS))
    if not db.value(f"SELECT 1 FROM overrides WHERE {test}", wanted):  # the usual case takes no lock
        return False
    from memlib.memories.scopes import visible_scopes

    scope = visible_scopes(workspace)[0]
    with db.write():
        used = db.rows(
            f"UPDATE overrides SET state = 'used', updated = ?3 WHERE {test} RETURNING id, call",
            (*wanted, times.now()),
        )
        for override_id, call in used:
            activity.record(workspace, "override", scope, one_line(call, _LOGGED_CHARACTERS), [override_id])
    return bool(used)


def find(db: Database, name: str) -> Override:
    """By its id, or the start of it."""
    start = name.strip("[]`'\". ").lower()
    found = _select(db, "instr(id, ?) = 1", start) if start.isalnum() else []
    if len(found) > 1:
        ids = ", ".join(each.id for each in found[:5])
        raise InvalidInputError(f"several overrides start with {start}", f"Name one of: {ids}.")
    if not found:
        raise NotFoundError(
            f"there is no override {one_line(name, 40)!r}", "`mem override list --all` shows their ids."
        )
    return found[0]


def listed(db: Database, *, everything: bool = False) -> list[Override]:
    """Of every repository, since a person may answer from any terminal."""
    if everything:
        return _select(db, "1")
    return _select(db, "state IN ('requested', 'approved') AND updated >= ?", times.now(-OPEN_SECONDS))


def request(workspace: Workspace, reason: str, name: str | None = None) -> Override:
    """Ask for the call with this id, or else for the session's last blocked one. An answer already given stands."""
    db = workspace.db
    if not (reason := calls.without_secrets(db, reason)):
        raise InvalidInputError("an override needs a reason", "Tell the user why this call is needed.")
    name = name or db.value(
        "SELECT id FROM overrides WHERE session = ? ORDER BY updated DESC, n DESC", (workspace.session,)
    )
    if not name:
        raise NotFoundError("no blocked call of this session is known", "Give the id that the denial named.")
    with db.write():
        asked = _unused(db, name)
        if asked.state in ("approved", "rejected"):
            return asked
        return _update(db, asked.replace(state="requested", reason=reason))


def decide(workspace: Workspace, names: list[str], state: str) -> list[Override]:
    """Approve or reject: all of them, or none. A person may change their mind until the approval is used."""
    require_person(workspace, "answer a request for an override")
    db = workspace.db
    ids = dict.fromkeys(find(db, name).id for name in names)
    with db.write():
        return [_update(db, _unused(db, each).replace(state=state)) for each in ids]


def require_person(workspace: Workspace, deed: str) -> None:
    if workspace.author == "agent" or callers.in_agent_shell(workspace.env):
        raise MemError(
            f"only a person can {deed}, and this is an agent's shell",
            "The user must run this command in a terminal of their own.",
            code="needs_person",
        )


def _unused(db: Database, name: str) -> Override:
    found = find(db, name)
    if found.state == "used":
        raise ConflictError(
            f"the override {found.id} was used at {found.updated}",
            "If the call is blocked again, it gets a new id.",
        )
    return found


def _update(db: Database, override: Override) -> Override:
    override = override.replace(updated=times.now())
    db.run(
        "UPDATE overrides SET state = :state, reason = :reason, updated = :updated WHERE id = :id",
        override.fields(),
    )
    return override


def erase_session(db: Database, session: str) -> None:
    with db.write():
        db.run("DELETE FROM overrides WHERE session = ?", (session,))


def prune(db: Database, days: int) -> None:
    with db.write():
        db.run(
            "DELETE FROM overrides WHERE updated < ?",
            (clock.days_ago(db, max(days, OPEN_SECONDS / times.DAY)),),
        )
