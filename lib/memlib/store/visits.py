"""What hooks keep about each running session of a host."""

from __future__ import annotations

import time
from collections.abc import Iterable

from memlib.base import processes, times
from memlib.store import clock
from memlib.store.database import Database

# The topics on which a session is told things, or under which it is noted what it did.
MEMORIES, STALE, SAVES, COMPACTED, PATHS = "memory", "stale", "save", "compacted", "path"
PASSAGES, RECOUNTED_PATHS, UNDONE = "passage", "recounted path", "undone"
PITFALLS = "pitfall"
BEGUN = "begun"  # noted at the first prompt that names a subject
BUSY, IDLE, ENDED = "busy", "idle", "ended"
FEATURES = "feature"
REPEAT_SECONDS = 5.0
CALL_SECONDS = 3600  # a call may wait this long for the user's permission


def arrive(db: Database, session: str, host: str, cwd: str, transcript: str | None, fingerprint: int) -> bool:
    """Note an event. False if it has just been handled, as when hooks are set up both globally and in the project."""
    with db.write():
        return bool(
            db.run(
                "INSERT INTO visits (session, host, cwd, last_event, seen, transcript) VALUES (?1, ?2, ?3, ?4, ?5, ?7)"
                " ON CONFLICT DO UPDATE SET cwd = ?3, last_event = ?4, seen = ?5, transcript = coalesce(?7, transcript)"
                " WHERE last_event != ?4 OR abs(?5 - seen) > ?6",
                (session, host, cwd, fingerprint, time.time(), REPEAT_SECONDS, transcript),
            )
        )


def state_of(db: Database, session: str) -> str | None:
    state: str | None = db.value("SELECT state FROM visits WHERE session = ?", (session,))
    return state


def set_state(db: Database, session: str, state: str) -> None:
    if state_of(db, session) != state:
        with db.write():
            db.run("UPDATE visits SET state = ? WHERE session = ?", (state, session))


def is_live(db: Database, session: str) -> bool:
    """False once it has ended or its host has died, until it resumes. One that no hook has seen counts as live."""
    rows = db.rows("SELECT state, process FROM visits WHERE session = ?", (session,))
    return not any(state == ENDED or (process and processes.is_gone(process)) for state, process in rows)


def note_process(db: Database, session: str, host: str) -> None:
    """Call it in the session's own hook. A host that crashes reports no end."""
    found = (session, processes.ancestor(host))
    if db.value("SELECT process IS NOT ?2 FROM visits WHERE session = ?1", found):
        with db.write():
            db.run("UPDATE visits SET process = ?2 WHERE session = ?1", found)


def last_seen(db: Database) -> dict[str, str]:
    """When each host's hooks last ran."""
    return {
        host: times.iso(seen) for host, seen in db.rows("SELECT host, max(seen) FROM visits GROUP BY host")
    }


def sessions(db: Database) -> list[str]:
    return db.column("SELECT session FROM visits")


def latest_under(db: Database, folder: str) -> str | None:
    session: str | None = db.value(
        "SELECT session FROM visits WHERE instr(cwd || '/', ? || '/') = 1 ORDER BY seen DESC", (folder,)
    )
    return session


def folder_of(db: Database, session: str) -> str | None:
    folder: str | None = db.value("SELECT cwd FROM visits WHERE session = ?", (session,))
    return folder


def transcript_of(db: Database, session: str) -> tuple[str, str | None] | None:
    """The session's host, and the path that its hooks gave."""
    rows = db.rows("SELECT host, transcript FROM visits WHERE session = ?", (session,))
    return rows[0] if rows else None


def told(db: Database, session: str, topic: str) -> set[str]:
    return set(db.column("SELECT item FROM told WHERE session = ? AND topic = ?", (session, topic)))


def tell(db: Database, session: str, topic: str, items: Iterable[str]) -> set[str]:
    """Mark items as given to the session. Returns those that had not been, so only one of two racing hooks wins."""
    with db.write():
        sql = "INSERT OR IGNORE INTO told VALUES (?, ?, ?)"
        return {item for item in items if db.run(sql, (session, topic, item))}


def untell(db: Database, session: str, topic: str) -> bool:
    with db.write():
        return bool(db.run("DELETE FROM told WHERE session = ? AND topic = ?", (session, topic)))


def retell(db: Database, session: str, topic: str, items: Iterable[str]) -> None:
    """In place of what was noted under the topic."""
    with db.write():
        untell(db, session, topic)
        tell(db, session, topic, items)


def expect_call(db: Database, key: str, session: str) -> None:
    """A before-tool hook knows the session; the MCP call that follows knows only `key`."""
    with db.write():
        db.run("DELETE FROM calls WHERE time < ?", (times.now(-CALL_SECONDS),))
        db.run("REPLACE INTO calls VALUES (?, ?, ?)", (key, session, times.now()))


def caller_of(db: Database, key: str) -> tuple[str, str] | None:
    """The session and host that announced this call."""
    rows = db.rows("SELECT session, host FROM calls JOIN visits USING (session) WHERE key = ?", (key,))
    return rows[0] if rows else None


def prune(db: Database, days: int) -> None:
    with db.write():
        db.run("DELETE FROM visits WHERE seen < ?", (clock.epoch_days_ago(db, days),))
        db.run("DELETE FROM told WHERE session NOT IN (SELECT session FROM visits)")
