"""Handoffs: where work stands in one worktree, on one branch. Saving one never changes an earlier one."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING, Any

from memlib.base import times
from memlib.base.files import regular_only
from memlib.base.git import Checkout
from memlib.base.ids import new_id
from memlib.base.record import Json
from memlib.base.text import storable
from memlib.memories import scopes
from memlib.sessions.model import LABELS, LISTS, Handoff
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.memories.filters import Filters

PROMPTS_THAT_TAKE_IT_UP = 5  # a quick question in between does not use a handoff up
_SKEW_SECONDS = 600  # by which two machines' clocks may differ
_DETACHED_CANDIDATES = 3


_STORED = [name for name in Handoff._fields if name != "status"]
_COLUMNS = ", ".join(f'"{name}"' for name in _STORED)


def worktree_of(workspace: Workspace) -> str:
    return storable(workspace.checkout.root if workspace.checkout else os.path.realpath(workspace.cwd))


def _stored_branch(workspace: Workspace) -> str | None:
    branch = _branch_of(workspace.checkout)
    if not (branch and workspace.db.value("SELECT 1 FROM redactions LIMIT 1")):
        return branch  # the brief need not load the rules
    from memlib.store.redactions import Redactor

    return Redactor(workspace.db).without_banned(branch)


def _branch_of(checkout: Checkout | None) -> str | None:
    """A rebase detaches HEAD, but the work is still its branch's."""
    if not checkout:
        return None
    if branch := checkout.branch():
        return storable(branch)
    for folder in ("rebase-merge", "rebase-apply"):
        try:
            with open(
                os.path.join(checkout.git_dir, folder, "head-name"),
                encoding="utf-8",
                errors="replace",
                opener=regular_only,
            ) as file:
                name = file.readline().strip()
        except OSError:
            continue
        if name.startswith("refs/heads/"):
            return name.removeprefix("refs/heads/")
    return None


def _scope_of(workspace: Workspace) -> str | None:
    """A handoff describes a checkout, so the active space has no say."""
    return scopes.current_repository(workspace) if workspace.checkout else scopes.USER


def save(workspace: Workspace, text: str | None, given: Json) -> Handoff:
    from memlib.sessions.handoff_input import read_handoff

    content, checkout = read_handoff(workspace, text, given), workspace.checkout
    handoff = Handoff(
        id=new_id(),
        scope=scopes.scope_to_write(workspace, "repo" if checkout else scopes.USER),
        time=times.now(),
        worktree=worktree_of(workspace),
        branch=_stored_branch(workspace),
        commit=checkout.commit() if checkout else None,
        host=workspace.host,
        session=workspace.session,
        agent=workspace.config.text("agent") or None,
        status="open",
        **content,
    )
    values = handoff.fields() | {name: json.dumps(content[name], ensure_ascii=False) for name in LISTS}
    with workspace.db.write():
        workspace.db.run(
            f"INSERT INTO handoffs ({_COLUMNS}) VALUES ({', '.join('?' * len(_STORED))})",
            [values[name] for name in _STORED],
        )
    return handoff


def _select(workspace: Workspace, test: str, bindings: tuple[Any, ...], limit: int) -> list[Handoff]:
    """The newest first. Their status is as far as their own rows tell."""
    oldest = times.now(-workspace.config.number("handoff.days") * times.DAY)
    # One that was written while a clock was ahead must not hide all that follow it.
    order = f"time > '{times.now(_SKEW_SECONDS)}', time DESC, n DESC"
    sql = f"SELECT cleared, {_COLUMNS} FROM handoffs WHERE {test} ORDER BY {order} LIMIT {limit}"
    found = []
    for cleared, *row in workspace.db.rows(sql, bindings):
        fields = dict(zip(_STORED, row, strict=True))
        status = "cleared" if cleared else "expired" if fields["time"] <= oldest else "open"
        found.append(Handoff(**fields | {name: json.loads(fields[name]) for name in LISTS}, status=status))
    return found


def _latest_here(workspace: Workspace, scope: str | None) -> Handoff | None:
    checkout, branch = workspace.checkout, _stored_branch(workspace)
    place = (scope, worktree_of(workspace), branch)
    limit = 1 if branch else _DETACHED_CANDIDATES
    for handoff in _select(workspace, "scope = ? AND worktree = ? AND branch IS ?", place, limit):
        # With no branch to go by, it is the same line of work while HEAD holds the commit it was written at.
        if (
            branch
            or not checkout
            or handoff.commit == checkout.commit()
            or checkout.git("merge-base", "--is-ancestor", str(handoff.commit), "HEAD") is not None
        ):
            return None if handoff.status == "cleared" else handoff
    return None


def _taken_up(db: Database, handoff: Handoff) -> tuple[str, str] | None:
    """When, and by which session: the first that was briefed or began here after it, and then did real work.

    Times are whole seconds, so work in the handoff's own second may have come before it, and does not count.
    """
    rows = db.rows(
        """
        WITH readers AS MATERIALIZED (
            SELECT n, id, iif(started >= :time, started, (
                SELECT min(time) FROM activity a INDEXED BY activity_by_session
                WHERE a.session = s.id AND kind = 'brief' AND time >= :time)) AS since
            FROM sessions s
            WHERE scope = :scope AND ended >= :time AND worktree = :worktree AND nullif(branch, 'HEAD') IS :branch
                AND parent IS NULL AND state = 'active' AND id IS NOT :session
        )
        SELECT (SELECT time FROM turns WHERE session = r.n AND role = 'user' AND time >= since AND time > :time
                ORDER BY n LIMIT 1 OFFSET :prompts - 1) AS moment, id
        FROM readers r WHERE moment IS NOT NULL
        UNION ALL
        SELECT (SELECT time FROM turns WHERE files IS NOT NULL AND NOT failed AND time >= since AND time > :time
                AND session IN (SELECT r.n UNION ALL SELECT n FROM sessions WHERE parent = r.id)) AS moment, id
        FROM readers r WHERE moment IS NOT NULL
        ORDER BY 1 LIMIT 1
        """,
        {name: getattr(handoff, name) for name in ("time", "scope", "worktree", "branch", "session")}
        | {"prompts": PROMPTS_THAT_TAKE_IT_UP},
    )
    return rows[0] if rows else None


def _with_uptake(db: Database, handoff: Handoff) -> Handoff:
    return handoff.replace(status="taken") if handoff.status == "open" and _taken_up(db, handoff) else handoff


def current(workspace: Workspace) -> Handoff | None:
    """The latest for this worktree and branch, even if briefs no longer offer it."""
    handoff = _latest_here(workspace, _scope_of(workspace))
    return handoff and _with_uptake(workspace.db, handoff)


def on_offer(workspace: Workspace, visible: list[str]) -> Handoff | None:
    """What this session's brief gives. Once it is taken up, only those who were handed it get it again."""
    scope = (
        next((each for each in visible if each.startswith("repo:")), None)
        if workspace.checkout
        else scopes.USER
    )
    handoff = _latest_here(workspace, scope)
    if not handoff or handoff.status != "open":
        return None
    if not (taken := _taken_up(workspace.db, handoff)):
        return handoff
    moment, taker = taken
    was_handed_it = workspace.session == taker or workspace.db.value(
        "SELECT 1 FROM activity WHERE session = ? AND kind = 'brief' AND time >= ? AND time < ?",
        (workspace.session, handoff.time, moment),
    )
    return handoff if was_handed_it else None


def history(workspace: Workspace, limit: int) -> list[Handoff]:
    """This repository's, from every worktree and branch, the newest first."""
    return [
        with_status(workspace, each)
        for each in _select(workspace, "scope = ?", (_scope_of(workspace),), limit)
    ]


def holding_most(workspace: Workspace, filters: Filters, fragments: list[str], limit: int) -> list[Handoff]:
    """Those with the most of the fragments, or else the latest. `with_status` tells what became of one."""
    test = f"""n IN (
        SELECT n FROM handoffs WHERE scope IN (SELECT value FROM json_each(?)) AND time BETWEEN ? AND ?
        ORDER BY (SELECT count(*) FROM json_each(?) WHERE {" || ".join(LABELS)} LIKE '%' || value || '%') DESC,
            time DESC LIMIT {limit})"""
    bindings = (as_list(filters.scopes), filters.since or "", filters.until or "9", as_list(fragments))
    return _select(workspace, test, bindings, limit)


def with_id(workspace: Workspace, name: str) -> Handoff | None:
    found = _select(workspace, "id = ?", (storable(name).strip().strip("[]#`").lower(),), 1)
    return with_status(workspace, found[0]) if found else None


def with_status(workspace: Workspace, handoff: Handoff) -> Handoff:
    same_place = 'scope = ? AND worktree = ? AND coalesce(branch, "commit") IS ?'
    [latest] = _select(
        workspace, same_place, (handoff.scope, handoff.worktree, handoff.branch or handoff.commit), 1
    )
    return (
        _with_uptake(workspace.db, handoff) if latest.id == handoff.id else handoff.replace(status="replaced")
    )


def clear(workspace: Workspace) -> Handoff | None:
    """Stop offering the current one. It stays in the history."""
    if not (handoff := _latest_here(workspace, _scope_of(workspace))):
        return None
    with workspace.db.write():
        workspace.db.run("UPDATE handoffs SET cleared = ? WHERE id = ?", (times.now(), handoff.id))
    return handoff.replace(status="cleared")


def move_scope(db: Database, origin: str, target: str) -> None:
    """Only into a repository: in any other scope, no checkout would find its handoff again."""
    if origin.startswith("repo:") and target.startswith("repo:"):
        with db.write():
            db.run("UPDATE handoffs SET scope = ? WHERE scope = ?", (target, origin))


def age(db: Database, time: str) -> str:
    # SQLite does the sum, since importing datetime would slow the start hook.
    seconds = db.value("SELECT strftime('%s', 'now') - strftime('%s', ?)", (time,)) or 0
    for unit, length in (("day", times.DAY), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length} {unit}s ago"
    return "just now"


def origin(db: Database, handoff: Handoff) -> str:
    """When, by whom and where it was written."""
    parts = {
        "by": handoff.agent,
        "in": handoff.host,
        "on": handoff.branch,
        "at": handoff.commit and handoff.commit[:8],
    }
    return " ".join([age(db, handoff.time), *(f"{word} {value}" for word, value in parts.items() if value)])


def handoff_lines(db: Database, handoff: Handoff) -> list[str]:
    """All of it. This is stored text: the caller frames it for an agent, or escapes it for a terminal."""
    status = "" if handoff.status == "open" else f" ({handoff.status})"
    return [f"Handoff {handoff.id}{status}, written {origin(db, handoff)}", *content_lines(handoff)]


def content_lines(handoff: Handoff) -> list[str]:
    lines = []
    for name, label in LABELS.items():
        if value := getattr(handoff, name):
            lines += (
                [f"{label}:", *(f"- {item}" for item in value)] if name in LISTS else [f"{label}: {value}"]
            )
    return lines


def receive(db: Database, row: Json) -> None:
    """Store a handoff as the merge with another store has settled it."""
    changes = ", ".join(f'"{name}" = :{name}' for name in _STORED if name != "id")
    db.run(
        f"INSERT INTO handoffs (cleared, {_COLUMNS}) VALUES (:cleared, :{', :'.join(_STORED)})"
        f" ON CONFLICT DO UPDATE SET cleared = :cleared, {changes}",
        row,
    )
