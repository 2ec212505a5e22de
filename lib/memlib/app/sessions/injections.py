"""What mem told an agent unasked, item by item, and calling an item irrelevant."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.record import Record
from memlib.history.silenced import set_silenced
from memlib.memories import feedback
from memlib.store.activity import estimate_tokens
from memlib.store.database import Database
from memlib.store.workspace import Workspace

MEMORY, PASSAGE = "memory", "passage"
_SITUATED = ("injection", "nudge")  # the kinds that give a memory because of what is going on
_ENTRY = (
    "SELECT a.n, a.time, a.kind, a.session, a.tokens, a.reason, a.ids, coalesce(i.action, ''),"
    " coalesce(i.turn, ''), coalesce(i.text, '') FROM activity a LEFT JOIN injections i ON i.activity = a.n"
    " WHERE a.kind != 'query' AND a.tokens"
)


class Given(Record):
    id: str
    kind: str  # memory, or a passage of a commit or a conversation
    labels: str  # what the agent was told of it, such as its kind and that it is stale
    text: str  # as it was given; empty if those words were not kept
    reason: str  # empty if the injection's reason is all there is
    irrelevant: bool | None  # None where it cannot be called so


class Injection(Record):
    id: int
    time: str
    kind: str  # as in `mem log`
    reason: str  # empty if each item has its own
    tokens: int
    text: str  # all that the agent was given; empty if those words were not kept
    items: list[Given]
    after: str | None  # the turn that it followed, or None before the first


class Entry(NamedTuple):
    n: int
    time: str
    kind: str
    session: str
    tokens: int
    reason: str
    ids: str  # JSON
    event: str
    call: str
    text: str


def entries_between(db: Database, session: str, since: str, until: str) -> list[Entry]:
    sql = f"{_ENTRY} AND a.session = ? AND +a.time BETWEEN ? AND ? ORDER BY a.n"
    return [Entry(*row) for row in db.rows(sql, (session, since, until))]


def unrecorded(db: Database, kind: str, reason: str, ids: Sequence[str], text: str, time: str) -> Injection:
    entry = Entry(0, time, kind, "", estimate_tokens(text), reason, json.dumps(ids), "", "", text)
    return _described(db, entry, None, dict.fromkeys(ids))


def described(db: Database, entry: Entry, after: str | None) -> Injection:
    return _described(
        db, entry, after, {name: _is_irrelevant(db, entry, name) for name in json.loads(entry.ids)}
    )


def _described(db: Database, entry: Entry, after: str | None, verdicts: dict[str, bool | None]) -> Injection:
    reasons, items = _reasons(entry, list(verdicts)), []
    for name, verdict in verdicts.items():
        # Its line, and the indented ones that continue it.
        said = re.search(
            rf"(?m)^(?:- )?\[{re.escape(name)}\] (?:\((.*?)\)(?: |$))?(.*(?:\n  .*)*)", entry.text
        )
        items.append(
            Given(
                id=name,
                kind=_kind_of(db, name),
                labels=(said and said[1]) or "",
                text=re.sub(r"(?m)^  (?:  )?", "", said[2]).strip() if said else "",
                reason=reasons.get(name, ""),
                irrelevant=verdict,
            )
        )
    return Injection(
        id=entry.n,
        time=entry.time,
        kind=entry.kind,
        reason="" if reasons else entry.reason,
        tokens=entry.tokens,
        text=entry.text,
        items=items,
        after=after,
    )


def _kind_of(db: Database, name: str) -> str:
    sql = "SELECT 1 FROM memories WHERE id = ?1 UNION ALL SELECT 1 FROM tombstones WHERE id = ?1"
    return MEMORY if db.value(sql, (name,)) else PASSAGE


def _reasons(entry: Entry, ids: list[str]) -> dict[str, str]:
    """The log has them on one line: each after its memory's id, or for history in the order of the ids."""
    if entry.kind == "history":
        parts = entry.reason.split("; ")
        return dict(zip(ids, parts, strict=True)) if len(parts) == len(ids) else {}
    parts = re.split(rf"(?:^|; )({'|'.join(map(re.escape, ids))}): ", entry.reason) if ids else []
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def _situation(db: Database, entry: Entry, memory: str) -> str:
    """Where the memory fired in this session or its sub-agents, at the time nearest to the entry's."""
    if entry.kind not in _SITUATED:
        return ""
    note = db.value(
        "SELECT item FROM told WHERE topic = ?2 AND session IN"
        " (SELECT ?1 UNION ALL SELECT DISTINCT session FROM told WHERE session > ?1 || ' ' AND session < ?1 || '!')"
        " AND EXISTS (SELECT 1 FROM memories WHERE id = ?4) ORDER BY abs(item - strftime('%s', ?3))",
        (entry.session, f"fired {memory}", entry.time, memory),
    )
    return str(note or "").partition(" ")[2]


def _is_irrelevant(db: Database, entry: Entry, name: str) -> bool | None:
    if entry.kind == "history" and _kind_of(db, name) == PASSAGE:
        # A commit is logged by the start of its hash.
        return bool(db.value("SELECT 1 FROM silenced_passages WHERE id >= ?1 AND id < ?1 || '~'", (name,)))
    if not (situation := _situation(db, entry, name)):
        return None
    last = db.value(
        "SELECT signal FROM feedback WHERE memory = ? AND situation = ? AND signal IN ('irrelevant', 'up')"
        " ORDER BY time DESC, place DESC",
        (name, situation),
    )
    return bool(last == "irrelevant")


def set_irrelevant(workspace: Workspace, injection: int, name: str, irrelevant: bool) -> None:
    db = workspace.db
    found = [Entry(*row) for row in db.rows(f"{_ENTRY} AND a.n = ?", (injection,))]
    if not found or name not in json.loads(found[0].ids):
        raise NotFoundError(f"the log has no injection {injection} that gave {name[:80]!r}")
    was = _is_irrelevant(db, found[0], name)
    if was is None:
        raise InvalidInputError(
            f"{name} was not given for a prompt or a call that mem still knows", "Edit or forget it instead."
        )
    if was == irrelevant:
        return
    if _kind_of(db, name) == PASSAGE:
        set_silenced(workspace, name, irrelevant)
    else:
        feedback.give(
            workspace, name, "irrelevant" if irrelevant else "up", noted=_situation(db, found[0], name)
        )
