"""The table of watches. A watch that has ended is deleted; its events stay, as mail."""

from __future__ import annotations

import json
import os

from memlib.base import files, times
from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.record import Json, Record
from memlib.base.text import count, one_line
from memlib.mail.inbox import DESK
from memlib.store import clock, visits
from memlib.store.database import Database

KINDS = ("pr", "branch", "command")
DORMANT_DAYS = 30  # past its expiry, for its session to resume
_COLUMNS = ("id", "mailbox", "kind", "target", "label", "created", "expires", "due", "failures", "last")


class Watch(Record):
    id: str
    mailbox: str  # a session's id, or the desk
    kind: str
    target: str  # a pull request, a branch, or a shell command
    label: str = ""
    state: str = "active"  # or dormant
    created: str
    expires: str
    due: float = 0.0
    failures: int = 0
    last: str = ""
    every: int  # seconds
    once: bool = False
    events: tuple[str, ...] = ()  # none means all
    match: str = ""
    exit_codes: tuple[int, ...] = ()
    timeout: int = 0
    folders: tuple[str, ...] = ()  # a command runs in the first that is still there
    path: str = ""  # the PATH of whoever added it, since one poller serves everyone


def _state(db: Database, mailbox: str) -> str:
    return "active" if mailbox == DESK or visits.is_live(db, mailbox) else "dormant"


def _select(db: Database, test: str, *bindings: object) -> list[Watch]:
    found = []
    sql = f"SELECT options, {', '.join(_COLUMNS)} FROM watches WHERE {test} ORDER BY rowid"
    for options, *row in db.rows(sql, bindings):
        fields = dict(zip(_COLUMNS, row, strict=True)) | json.loads(options)
        fields = {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
        found.append(Watch(**fields, state=_state(db, fields["mailbox"])))
    return found


def listed(db: Database, mailbox: str | None = None) -> list[Watch]:
    return _select(db, "?1 IS NULL OR mailbox = ?1", mailbox)


def get(db: Database, watch_id: str) -> Watch | None:
    return next(iter(_select(db, "id = ?", watch_id)), None)


def find(db: Database, name: str, mailbox: str | None) -> Watch:
    """By its id, or the start of it."""
    start = name.strip("[]`'\". ").lower()
    found = [watch for watch in listed(db, mailbox) if start and watch.id.startswith(start)]
    if len(found) > 1:
        raise InvalidInputError(f"several watches start with {start!r}", "Give more of the id.")
    if not found:
        whose = "this session has" if mailbox else "there is"
        raise NotFoundError(f"{whose} no watch {one_line(name, 40)!r}", "It may have ended already.")
    return found[0]


def schedule(db: Database) -> dict[str, float]:
    """When each watch that is not dormant is next due, soonest first."""
    # One that is due much later than its interval was polled while the clock was ahead.
    rows = db.rows(
        "SELECT id, mailbox, min(iif(due > unixepoch(?) + (options ->> 'every'), 0, due), unixepoch(expires))"
        " FROM watches ORDER BY 3",
        (times.now(times.DAY),),
    )
    return {watch_id: due for watch_id, mailbox, due in rows if _state(db, mailbox) == "active"}


def held_by(db: Database, mailbox: str) -> int:
    return int(db.value("SELECT count(*) FROM watches WHERE mailbox = ?", (mailbox,)) or 0)


def check_room(db: Database, mailbox: str, limit: int) -> None:
    if held_by(db, mailbox) >= limit:
        raise InvalidInputError(
            f"the limit of {count(limit, 'watch', 'watches')} is reached",
            "Cancel one, or raise `watch.limit`.",
            code="too_many",
        )


def insert(db: Database, watch: Watch, seen: Json | None, limit: int) -> None:
    fields = watch.fields()
    options = {name: value for name, value in fields.items() if name not in (*_COLUMNS, "state")}
    with db.write():
        check_room(db, watch.mailbox, limit)
        db.run(
            f"INSERT INTO watches (options, seen, {', '.join(_COLUMNS)}) VALUES (?, ?{', ?' * len(_COLUMNS)})",
            (json.dumps(options), json.dumps(seen), *(fields[name] for name in _COLUMNS)),
        )


def last_seen(db: Database, watch_id: str) -> Json | None:
    seen: Json | None = json.loads(db.value("SELECT seen FROM watches WHERE id = ?", (watch_id,)) or "null")
    return seen


def note_poll(db: Database, watch: Watch, seen: Json | None) -> None:
    """Joins the transaction that posts the poll's events. `seen` None keeps what was seen before."""
    db.run(
        "UPDATE watches SET due = ?, failures = ?, last = ?, seen = coalesce(?, seen) WHERE id = ?",
        (watch.due, watch.failures, watch.last, None if seen is None else json.dumps(seen), watch.id),
    )


def lock_path(db: Database, watch_id: str) -> str:
    return os.path.join(db.path + ".watches", watch_id + ".lock")


def remove(db: Database, watch_id: str) -> None:
    with db.write():
        db.run("DELETE FROM watches WHERE id = ?", (watch_id,))


def sweep_locks(db: Database) -> None:
    """Ids are never reused, so nobody needs the lock of a watch that has ended."""
    present = files.listing(os.path.dirname(lock_path(db, "")))
    needed = {lock_path(db, watch_id) for watch_id in db.column("SELECT id FROM watches")}
    files.remove(*set(present) - needed)


def prune(db: Database) -> None:
    with db.write():
        db.run("DELETE FROM watches WHERE expires < ?", (clock.days_ago(db, DORMANT_DAYS),))
