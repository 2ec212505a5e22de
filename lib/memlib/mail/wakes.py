"""Making a session take a turn for its mail, no more often than `mail.wakes_per_hour`."""

from __future__ import annotations

import json
import os
import time

from memlib.base import pauses
from memlib.base.errors import explain
from memlib.base.record import Json
from memlib.base.text import count, framed, one_line
from memlib.hosts import wakers
from memlib.mail import inbox
from memlib.store import visits
from memlib.store.database import Database
from memlib.store.workspace import Workspace

POLL_SECONDS = 1.0
_HOUR = 3600
_SENDERS_CHARACTERS = 200


def summary(unread: dict[str, int]) -> str:
    """Senders and a count, never a body: a host may show this to the model as the user's words."""
    senders = one_line(", ".join(unread), _SENDERS_CHARACTERS)
    return framed(
        "A notice from mem.", f"You have {count(sum(unread.values()), 'new message')}, from {senders}."
    )


def expects_mail(db: Database, session: str) -> bool:
    """Whether a waiter is worth its memory."""
    from memlib.mail import roster
    from memlib.mail.watches import table

    return bool(roster.is_present(db, session) or table.held_by(db, session) or inbox.waiting(db, session))


def spend_wake(workspace: Workspace, session: str) -> bool:
    """Count one, unless the session has had its fill."""
    db, now = workspace.db, time.time()
    with db.write():
        db.run("DELETE FROM wakes WHERE abs(? - time) > ?", (now, _HOUR))
        spent = db.value("SELECT count(*) FROM wakes WHERE session = ?", (session,))
        if spent >= workspace.config.number("mail.wakes_per_hour"):
            return False
        db.run("INSERT INTO wakes VALUES (?, ?)", (session, now))
        return True


def fall_idle(db: Database, session: str, waker: Json | None) -> None:
    with db.write():
        visits.set_state(db, session, visits.IDLE)
        db.run(
            "INSERT INTO sleepers (session, waker) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET passed = 0, waker = ?2",
            (session, waker and json.dumps(waker)),
        )


def _news(db: Database, session: str) -> dict[str, int]:
    """An idle session's unread mail, if some of it has not been refused a wake."""
    if visits.state_of(db, session) != visits.IDLE:
        return {}
    unread = inbox.waiting(db, session)
    passed = db.value("SELECT passed FROM sleepers WHERE session = ?", (session,)) or 0
    return unread if sum(unread.values()) > passed else {}


def _claim(workspace: Workspace, session: str) -> str:
    """The words to wake it with, if it is to be woken. Of several who race, one gets them."""
    db = workspace.db
    if not _news(db, session):
        return ""
    with db.write():
        if not (unread := _news(db, session)):
            return ""
        if not spend_wake(workspace, session):
            # This mail now waits for a prompt. If it woke the session in an hour, a loop would only have paused.
            db.run("UPDATE sleepers SET passed = ? WHERE session = ?", (sum(unread.values()), session))
            return ""
        visits.set_state(db, session, visits.BUSY)
    return summary(unread)


def announce(workspace: Workspace, mailbox: str) -> None:
    """Call it once a post has committed. It never raises or waits; a waiter finds its mail by itself."""
    try:
        waker = workspace.db.value("SELECT waker FROM sleepers WHERE session = ?", (mailbox,))
        if waker and not pauses.is_paused(workspace.paths) and (text := _claim(workspace, mailbox)):
            wakers.wake(json.loads(waker), mailbox, text)
    except Exception as error:
        workspace.warn(f"the mail is stored, but its reader was not woken: {explain(error)}")


def wait(workspace: Workspace, session: str) -> str:
    """The words to wake the session with. Nothing once it ends, its host dies, or a newer waiter takes over."""
    db, host, deadline = workspace.db, os.getppid(), time.monotonic() + wakers.WAIT_SECONDS
    with db.write():
        db.run(
            "INSERT INTO sleepers (session, waiter) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET waiter = ?2",
            (session, os.getpid()),
        )
    while time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
        waiter = db.value("SELECT waiter FROM sleepers WHERE session = ?", (session,))
        if waiter != os.getpid() or not visits.is_live(db, session):
            break
        if os.getppid() != host:
            visits.set_state(db, session, visits.ENDED)
            break
        if not pauses.is_paused(workspace.paths) and (text := _claim(workspace, session)):
            return text
    return ""
