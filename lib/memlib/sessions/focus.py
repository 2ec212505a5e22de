"""Working memory: priorities, and recent activity from the archive. A priority is closed, never deleted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memlib.base import coerce, times
from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.ids import new_id
from memlib.base.record import Json, Record
from memlib.base.text import count, one_line
from memlib.memories import scopes
from memlib.sessions.handoffs import age, worktree_of
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.sessions.digest import Digest

MAX_PRIORITIES = 20  # open in one scope
MAX_BYTES = 400
RECENT_SESSIONS = 5
_FILES_SHOWN = 4
_RECENT = "scope IN (SELECT value FROM json_each(?)) AND state = 'active' AND turns AND parent IS NULL"


class Priority(Record):
    id: str
    scope: str
    text: str
    state: str  # open, done or dropped
    created: str
    updated: str


class Focus(Record):
    priorities: list[Priority]
    recent: list[Digest]  # the latest first


def _select(db: Database, in_scopes: Sequence[str], clauses: str) -> list[Priority]:
    sql = f"SELECT {', '.join(f'p.{name}' for name in Priority._fields)} FROM json_each(?) s"
    rows = db.rows(f"{sql} CROSS JOIN priorities p ON p.scope = s.value {clauses}", (as_list(in_scopes),))
    return [Priority(**dict(zip(Priority._fields, row, strict=True))) for row in rows]


def open_priorities(db: Database, in_scopes: Sequence[str]) -> list[Priority]:
    return _select(db, in_scopes, "WHERE state = 'open' ORDER BY s.key, position, p.id")


def closed_priorities(workspace: Workspace) -> list[Priority]:
    clauses = "WHERE state != 'open' ORDER BY updated DESC, position"
    return _select(workspace.db, scopes.visible_scopes(workspace), clauses)


def latest_titles(
    workspace: Workspace, in_scopes: Sequence[str], since: str, limit: int
) -> list[tuple[str, str, str | None, str]]:
    """The end, host, branch and title of other sessions, leaving out those of other worktrees."""
    return workspace.db.rows(
        f"SELECT ended, host, nullif(branch, 'HEAD'), title FROM sessions WHERE {_RECENT} AND ended >= ?"
        " AND title IS NOT NULL AND id IS NOT ? AND (worktree IS NULL OR worktree = ?)"
        " ORDER BY ended DESC, n DESC LIMIT ?",
        (as_list(in_scopes), since, workspace.session, worktree_of(workspace), limit),
    )


def show(workspace: Workspace, scope: str | None = None) -> Focus:
    from memlib.sessions.digest import digest_of
    from memlib.sessions.reads import archive_scopes

    db, in_scopes = workspace.db, scopes.scopes_to_read(workspace, [scope] if scope else [])
    rows = db.column(
        f"SELECT n FROM sessions WHERE {_RECENT} ORDER BY ended DESC, n DESC LIMIT {RECENT_SESSIONS}",
        (as_list(archive_scopes(workspace, in_scopes)),),
    )
    return Focus(priorities=open_priorities(db, in_scopes), recent=[digest_of(db, row) for row in rows])


def change(
    workspace: Workspace, *, add: object, done: object, replace: object, scope: str | None = None
) -> None:
    """Finish some, then replace those of one scope, then add some: all of it, or none. None leaves a step out."""
    db = workspace.db
    added, kept = _cleaned(workspace, add), _cleaned(workspace, replace)
    names = [] if done is None else coerce.as_texts(done, "done")
    target = scopes.scope_to_write(workspace, scope) if added or replace is not None else None
    if not names and not target:
        return
    in_scopes = scopes.scopes_to_read(workspace, [scope] if scope else [])
    with db.write():
        listed = open_priorities(db, in_scopes)
        _close(db, [_find(listed, name) for name in names], "done")
        if target:
            present = {each.text: each for each in open_priorities(db, [target])}
            wanted = list(dict.fromkeys([*(present if replace is None else kept), *added]))
            _arrange(db, target, wanted)


def _cleaned(workspace: Workspace, value: object) -> list[str]:
    from memlib.sessions.handoff_input import checked_text
    from memlib.store.redactions import Redactor

    if value is None:
        return []
    redactor = Redactor(workspace.db)
    given = coerce.as_texts(value, "priorities")
    texts = [
        " ".join(checked_text(workspace, redactor, each, MAX_BYTES, "a priority").split()) for each in given
    ]
    if not all(texts) or (value and not texts and value != "[]"):
        raise InvalidInputError("the priority is empty", "Say what matters now.")
    return texts


def _find(listed: list[Priority], name: str) -> Priority:
    """By its number in the listing, its id, or its words."""
    word = name.strip("[]").lower()
    if word.isdecimal():
        found = [each for number, each in enumerate(listed, 1) if str(number) == word]
    else:
        found = [each for each in listed if word == each.id or name.lower() == each.text.lower()] or [
            each for each in listed if name.lower() in each.text.lower()
        ]
    if len(found) > 1:
        ids = ", ".join(each.id for each in found)
        raise InvalidInputError(f"several priorities match {one_line(name, 60)!r}", f"Name one of: {ids}.")
    if not found:
        raise NotFoundError(f"there is no open priority {one_line(name, 60)!r}", "`mem focus` lists them.")
    return found[0]


def _close(db: Database, priorities: list[Priority], state: str) -> None:
    for each in priorities:
        sql = f"UPDATE priorities SET state = ?, updated = {times.sql_after('updated', '?')} WHERE id = ?"
        db.run(sql, (state, times.now(), each.id))


def _arrange(db: Database, scope: str, wanted: list[str]) -> None:
    """Make these the scope's open priorities, in this order. One that was there keeps its id."""
    if len(wanted) > MAX_PRIORITIES:
        raise InvalidInputError(
            f"a scope holds at most {MAX_PRIORITIES} open priorities",
            "Finish some with `mem focus done`, or replace them with `mem focus set`.",
            code="too_large",
        )
    present = open_priorities(db, [scope])
    _close(db, [each for each in present if each.text not in wanted], "dropped")
    ids = {each.text: each.id for each in present}
    for position, text in enumerate(wanted):
        db.run(
            "INSERT INTO priorities (id, scope, text, position, state, created, updated)"
            " VALUES (?1, ?2, ?3, ?4, 'open', ?5, ?5)"
            f" ON CONFLICT DO UPDATE SET position = ?4, updated = {times.sql_after('updated', '?5')}"
            " WHERE position != ?4",
            (ids.get(text) or new_id(), scope, text, position, times.now()),
        )


def move_scope(db: Database, origin: str, target: str) -> None:
    """The target's own priorities stay first."""
    with db.write():
        own = {each.text for each in open_priorities(db, [target])}
        _close(db, [each for each in open_priorities(db, [origin]) if each.text in own], "dropped")
        after = db.value("SELECT coalesce(max(position) + 1, 0) FROM priorities WHERE scope = ?", (target,))
        db.run(
            "UPDATE priorities SET scope = ?, position = position + ?,"
            f" updated = {times.sql_after('updated', '?')} WHERE scope = ?",
            (target, after, times.now(), origin),
        )


def priority_line(number: int, priority: Priority) -> str:
    scope = "" if priority.scope.startswith("repo:") else f" ({priority.scope})"
    return f"{number}. [{priority.id}]{scope} {priority.text}"


def focus_lines(db: Database, focus: Focus) -> list[str]:
    """Stored text: the caller frames it for an agent, or escapes it for a terminal."""
    lines = ["Priorities:" if focus.priorities else "No priorities."]
    lines += [priority_line(number, each) for number, each in enumerate(focus.priorities, 1)]
    if focus.recent:
        lines.append("Recent activity:")
    for each in focus.recent:
        branch = f" on {each.branch}" if each.branch else ""
        outcome = "" if each.outcome == "answered" else f", {each.outcome}"
        title = each.title or count(each.turns, "turn")
        lines.append(
            f"- [{each.session}] {age(db, each.ended or '')} in {each.host}{branch}{outcome}: {title}"
        )
        if each.files:
            more = " and more" if len(each.files) > _FILES_SHOWN else ""
            lines.append(f"  changed {', '.join(each.files[:_FILES_SHOWN])}{more}")
    return lines


def receive(db: Database, row: Json) -> None:
    """Store a priority as the merge with another store has settled it."""
    db.run(
        "INSERT INTO priorities (id, scope, state, position, created, updated, text)"
        " VALUES (:id, :scope, :state, :position, :created, :updated, :text)"
        " ON CONFLICT DO UPDATE SET scope = :scope, state = :state, position = :position, created ="
        " :created, updated = :updated, text = :text",
        row,
    )
