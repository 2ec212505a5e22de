"""A conversation a page at a time, with each injection after the turn that it followed."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

from memlib.app.sessions import injections
from memlib.app.sessions.injections import Entry, Injection
from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.record import Record
from memlib.sessions.model import Session, Turn
from memlib.sessions.reads import find_session, select_sessions, turns_by_rows
from memlib.store.database import Database
from memlib.store.workspace import Workspace

END = "end"
LEAD_IN = 3  # turns before the one that was asked for
MARGIN = 50  # turns on each side that an injection might belong to instead
PROMPT_SECONDS = 10  # a host dates a prompt a little before or after its hook
_LAST_ROW = 2**63 - 1


class TranscriptPage(Record):
    session: Session
    turns: list[Turn]
    injections: list[Injection]
    earlier: str | None  # the `start` of the page before
    later: str | None  # and of the page after


class _Mark(NamedTuple):
    """Enough of a turn to place an injection by."""

    n: int
    id: str
    turn: str
    role: str
    time: str


def page_of(workspace: Workspace, name: str, start: str, limit: int) -> TranscriptPage:
    db = workspace.db
    row, session = find_session(workspace, name)
    if start == END:
        first = min((each.n for each in _before(db, row, _LAST_ROW, limit)), default=0)
    else:
        first = db.value("SELECT n FROM turns WHERE id = ? AND session = ?", (start, row)) if start else 0
    if first is None:
        raise NotFoundError(f"the conversation {session.id} has no turn {start[:80]!r}")
    return _page(db, row, session, first, limit)


def page_around(workspace: Workspace, turn: str, limit: int) -> TranscriptPage:
    db = workspace.db
    if not (found := db.rows("SELECT n, session FROM turns WHERE id = ?", (turn,))):
        raise NotFoundError(f"there is no turn {turn[:80]!r} in the archive")
    [(n, row)] = found
    first = min((each.n for each in _before(db, row, n, min(LEAD_IN, limit - 1))), default=n)
    return _page(db, row, select_sessions(db, "WHERE n = ?", (row,))[row], first, limit)


def _page(db: Database, row: int, session: Session, first: int, limit: int) -> TranscriptPage:
    if limit < 1:
        raise InvalidInputError("the limit must be 1 or more")
    reach = limit + MARGIN
    before, onward = _before(db, row, first, reach), _marks(db, row, ">=", first, "ASC", reach)
    shown, known = onward[:limit], before + onward
    since = known[0].time if len(before) == reach else ""
    until = known[-1].time if len(onward) == reach else "9"
    places: set[str | None] = {each.id for each in shown}
    if not before:
        places.add(None)
    return TranscriptPage(
        session=session,
        turns=list(turns_by_rows(db, [each.n for each in shown]).values()),
        injections=[
            injections.described(db, entry, after)
            for entry in (injections.entries_between(db, session.id, since, until) if shown else [])
            if (after := _followed(entry, known)) in places
        ],
        earlier=before[-limit:][0].id if before else None,
        later=onward[limit].id if len(onward) > limit else None,
    )


def _before(db: Database, session: int, n: int, limit: int) -> list[_Mark]:
    return _marks(db, session, "<", n, "DESC", limit)[::-1]


def _marks(db: Database, session: int, comparison: str, n: int, order: str, limit: int) -> list[_Mark]:
    """The index keeps tool calls apart from the rest. Merging the two reads only a page of a long session."""
    halves = [
        f"SELECT n, id, turn, role, time FROM turns INDEXED BY turns_by_session"
        f" WHERE session = ?1 AND (role = 'tool') = {is_tool} AND n {comparison} ?2"
        for is_tool in (0, 1)
    ]
    rows = db.rows(f"{' UNION ALL '.join(halves)} ORDER BY n {order} LIMIT ?3", (session, n, limit))
    return [_Mark(*each) for each in rows]


def _followed(entry: Entry, turns: list[_Mark]) -> str | None:
    """Its own tool call or prompt, or else the last turn before it."""
    if entry.call and (call := next((each for each in turns if each.turn == entry.call), None)):
        return call.id
    if entry.event == "prompt":
        gaps = {each.id: _seconds_apart(each.time, entry.time) for each in turns if each.role == "user"}
        if gaps and min(gaps.values()) <= PROMPT_SECONDS:
            return min(gaps, key=gaps.__getitem__)
    opens = entry.kind == "brief" and entry.event != "prompt"
    earlier = (
        each.id
        for each in reversed(turns)
        if each.time < entry.time or (each.time == entry.time and not opens)
    )
    return next(earlier, None)


def _seconds_apart(one: str, other: str) -> float:
    return abs((datetime.fromisoformat(one) - datetime.fromisoformat(other)).total_seconds())
