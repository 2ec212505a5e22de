"""Sessions and their turns as records."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from memlib.base import times
from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.exchange.cursors import SESSIONS, Changes
from memlib.exchange.rows import most_redacted
from memlib.hosts.transcripts.types import RawTurn
from memlib.sessions import archive, citations, forget
from memlib.sessions.reads import find_session
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace
from memlib.upkeep.pitfalls.requests import request_mining

OVERLAP = 20  # turns that are sent again, since a call's output is stored after the call
STATES = ("active", "forgotten", "purged")  # the later one wins
_SESSION = ("host", "session", "scope", "state", "cwd", "worktree", "parent", "title", "branch")
_TURN = ("turn", "role", "time", "speaker", "tool", "failed", "text", "output")


def export(db: Database, scopes: Sequence[str], changes: Changes) -> Iterator[Json]:
    first_changed = dict(
        db.rows(
            "SELECT session, min(n) FROM turns WHERE n IN"
            " (SELECT n FROM turns WHERE n > ? UNION ALL SELECT n FROM turns WHERE sequence > ?) GROUP BY 1",
            (changes.turn, changes.sequence),
        )
    )
    for n, *values in db.rows(
        f"SELECT n, host, id, {', '.join(_SESSION[2:])} FROM sessions t"
        " WHERE scope IN (SELECT value FROM json_each(?))"
        f" AND (n IN (SELECT value FROM json_each(?)) OR {changes.test(SESSIONS)}) ORDER BY n",
        (as_list(scopes), as_list(first_changed)),
    ):
        session = dict(zip(_SESSION, values, strict=True))
        yield {"type": "session"} | session
        if n in first_changed:
            heading = {"type": "turn"} | {name: session[name] for name in _SESSION[:3]}
            yield from (heading | turn for turn in _turns(db, n, first_changed[n]))


def _turns(db: Database, session: int, first: int) -> Iterator[Json]:
    sql = "SELECT n FROM turns WHERE session = ? AND n <= ? ORDER BY n DESC LIMIT 1 OFFSET ?"
    for files, cited_by, *values in db.stream(
        "SELECT files, (SELECT json_group_array(memory) FROM citations WHERE citations.turn = t.id),"
        f" {', '.join(_TURN)} FROM turns t WHERE session = ? AND n >= ? ORDER BY n",
        (session, db.value(sql, (session, first, OVERLAP)) or 0),
    ):
        lists = {"files": json.loads(files or "[]"), "cited_by": json.loads(cited_by)}
        turn = dict(zip(_TURN, values, strict=True))
        yield turn | {name: turn[name] or None for name in ("speaker", "tool", "output")} | lists


def _heading(record: Json) -> archive.Heading:
    return archive.Heading(record["host"], record["session"], record["scope"])


def stored(db: Database, record: Json) -> tuple[str, str] | None:
    """The scope and state of the session that a record belongs to."""
    found = db.rows("SELECT scope, state FROM sessions WHERE key = ?", (_heading(record).key,))
    return found[0] if found else None


def merge_session(db: Database, record: Json) -> bool:
    """Whether it changed anything. Purging one that is here is left to the caller."""
    before, key = stored(db, record), _heading(record).key
    if not before:
        archive.receive_session(db, record | {"key": key})
        return True
    title = db.value("SELECT title FROM sessions WHERE key = ?", (key,))
    archive.set_title(db, key, most_redacted(title, record["title"]))
    if (before[1], record["state"]) == ("active", "forgotten"):
        forget.mark_forgotten(db, key)
    return STATES.index(record["state"]) > STATES.index(before[1])


def purge(workspace: Workspace, record: Json) -> None:
    """Sessions are purged by name, and an imported one's name may mean another in this folder."""
    row = workspace.db.value("SELECT n FROM sessions WHERE key = ?", (_heading(record).key,))
    with suppress(InvalidInputError):
        if find_session(workspace, record["session"])[0] == row:
            forget.set_state(workspace, record["session"], "purged")
            request_mining(workspace)  # which erases what was learned from it
            return
    workspace.warn(
        f"the session {record['session']} of {record['scope']} was purged elsewhere; purge it here too"
    )


def merge_turns(workspace: Workspace, records: list[Json], redacted: set[int]) -> int:
    """Returns how many of one session's turns are new. `redacted` gains the keys of those that lose text."""
    db = workspace.db
    turns = [
        RawTurn(id=each["turn"], files=each["files"], **{name: each[name] for name in _TURN[1:]})
        for each in records
    ]
    prepared = archive.prepare(workspace, _heading(records[0]), turns, times.now(), clean=_as_it_came)
    added = archive.store(db, prepared._replace(rows=[_joined(db, row, redacted) for row in prepared.rows]))
    ids = {row.turn: row.id for row in prepared.rows}
    kept = [each for each in records if each["turn"] in ids]
    citations.add(db, [(memory, ids[each["turn"]]) for each in kept for memory in each["cited_by"]])
    return added


def _as_it_came(text: str, limit: int, redactor: Redactor) -> str:
    """The first store cut it, and the record's check redacted it. A second cut would change it."""
    return text


def _joined(db: Database, row: archive.Row, redacted: set[int]) -> archive.Row:
    """A turn that is here may grow or be redacted, but an older copy does not set it back."""

    def join(ours: str | None, theirs: str | None) -> str | None:
        return theirs if theirs and theirs.startswith(ours or "") else most_redacted(ours, theirs)

    sql = "SELECT text_key, text, output, files FROM turns WHERE id = ?"
    for key, *ours in db.rows(sql, (row.id,)):
        theirs = [row.text, row.output, row.files]
        if most_redacted(ours, theirs) != ours:
            redacted.add(key or 0)
        text, output, files = map(join, ours, theirs)
        return row._replace(text=text or "", output=output, files=files)
    return row
