"""One poll of one watch. Its events and what it saw are committed together, so a crash loses and doubles none."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from memlib.base import files, times
from memlib.base.errors import explain
from memlib.base.paths import Environment
from memlib.base.record import Json, Record
from memlib.base.text import count, one_line
from memlib.mail import inbox
from memlib.mail.watches import command, table
from memlib.mail.watches.table import Watch
from memlib.store.database import Database
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace

FAILURES_BEFORE_NOTICE = 5
MAX_BACKOFF_SECONDS = 900
_ERROR_CHARACTERS = 300
_COMMAND_CHARACTERS = 100


class _Event(Record):
    type: str
    key: str
    summary: str
    url: str | None = None
    status: str | None = None


class _Outcome(Record):
    events: tuple[_Event, ...] = ()
    seen: Json | None = None
    ended: bool = False
    last: str = ""
    failed: bool = False
    wait: float = 0  # at least this long before the next poll


def poll(workspace: Workspace, watch_id: str, is_stopping: Callable[[], bool]) -> list[inbox.Message]:
    """Returns the events that it posted. Two polls of one watch take turns."""
    db = workspace.db
    with files.lock(table.lock_path(db, watch_id)):
        if not (watch := table.get(db, watch_id)):
            return []
        outcome = _look(db, watch, workspace.env, is_stopping)
        with db.write():
            posted = _record(db, watch, outcome) if table.get(db, watch_id) else []
    if posted:
        _announce(workspace, watch, posted)
    return posted


def _notice(type: str, summary: str, key: str = "") -> _Event:
    return _Event(type=type, key=key or type, summary=summary)


def _look(db: Database, watch: Watch, env: Environment, is_stopping: Callable[[], bool]) -> _Outcome:
    expired = watch.expires <= times.now()
    try:
        if watch.kind != "command":  # even if it has expired, so that what happened meanwhile is told
            outcome = _look_at_github(watch, table.last_seen(db, watch.id), env)
        elif expired:
            outcome = _Outcome()
        else:
            outcome = _run_command(watch, env, lambda: is_stopping() or not table.get(db, watch.id))
    except Exception as error:
        outcome = _failure(watch, str(explain(error)))
    if expired and not outcome.ended:
        unseen = ", and its last poll failed" if outcome.failed else ""
        notice = _notice("watch_expired", f"it expired at {watch.expires}{unseen}")
        return outcome.replace(events=(*outcome.events, notice), ended=True)
    return outcome


def _failure(watch: Watch, reason: str, wait: float | None = None) -> _Outcome:
    failures = watch.failures + 1
    notice = _notice(
        "watch_failing",
        f"{failures} polls in a row have failed. mem keeps trying; the list of watches says why",
        f"failing {watch.due}",
    )
    return _Outcome(
        events=(notice,) if failures == FAILURES_BEFORE_NOTICE else (),
        failed=True,
        last=one_line(reason, _ERROR_CHARACTERS),
        wait=wait or min(watch.every * 2**failures, MAX_BACKOFF_SECONDS),
    )


def _look_at_github(watch: Watch, seen: Json | None, env: Environment) -> _Outcome:
    from memlib.mail.watches.github.poll import Backoff, poll_target

    try:
        polled = poll_target(watch.kind, watch.target, seen, env)
    except Backoff as backoff:
        return _failure(watch, str(backoff), backoff.seconds)
    events = [
        _Event(type=each.type, key=each.key, summary=each.summary, url=each.url, status=each.status)
        for each in polled.events
        if (not watch.events or each.type in watch.events)
        and watch.match.casefold() in f"{each.summary} {each.status or ''}".casefold()
    ]
    if watch.once and events:
        return _Outcome(events=(events[0],), ended=True)
    if polled.finished and not events:
        events = [_notice("watch_ended", "there is nothing more to watch")]
    return _Outcome(events=tuple(events), seen=polled.state, ended=polled.finished)


def _run_command(watch: Watch, env: Environment, is_called_off: Callable[[], bool]) -> _Outcome:
    if not (folder := next(filter(os.path.isdir, watch.folders), None)):
        return _Outcome(events=(_notice("watch_ended", "the command's folder is gone"),), ended=True)
    start = time.monotonic()
    status = command.run(watch, folder, env, is_called_off)
    seconds = time.monotonic() - start
    if status is None:
        return _Outcome(
            last=f"{'timed out' if seconds >= watch.timeout else 'stopped'} after {seconds:.0f} s"
        )
    if status not in watch.exit_codes:
        return _Outcome(last=f"exit {status}")
    moved = "" if folder == watch.folders[0] else ", in the main checkout, as its own folder is gone"
    summary = f"the command exited with {status} after {seconds:.1f} s{moved}"
    return _Outcome(
        events=(_Event(type="command_exit", key="exit", summary=summary, status=str(status)),), ended=True
    )


def _record(db: Database, watch: Watch, outcome: _Outcome) -> list[inbox.Message]:
    if outcome.ended:
        table.remove(db, watch.id)
    else:
        due = time.time() + max(watch.every, outcome.wait)
        failures = watch.failures + 1 if outcome.failed else 0
        last = Redactor(db).redact(outcome.last)[0]  # an error may quote what gh printed
        table.note_poll(db, watch.replace(due=due, failures=failures, last=last), outcome.seen)
    return [_post(db, watch, each, outcome.ended and each is outcome.events[-1]) for each in outcome.events]


def _post(db: Database, watch: Watch, event: _Event, is_last: bool) -> inbox.Message:
    if watch.kind == "command":
        subject = watch.label or f"`{one_line(watch.target, _COMMAND_CHARACTERS)}`"
    else:
        subject = watch.label or ("" if watch.target in event.summary else watch.target)
    parts = [subject and f"{subject}:", event.summary, event.url, is_last and "(the watch has ended)"]
    data = {"watch": watch.id, "target": watch.target, "label": watch.label, "ended": is_last}
    return inbox.post(
        db,
        watch.mailbox,
        f"watch {watch.id}",
        " ".join(part for part in parts if part),
        kind="watch",
        key=f"{watch.id} {event.key}",
        data=data | {"type": event.type, "url": event.url, "status": event.status},
    )


def _announce(workspace: Workspace, watch: Watch, posted: list[inbox.Message]) -> None:
    if watch.mailbox == inbox.DESK:
        from memlib.mail.desktop import notify

        more = f", and {count(len(posted) - 1, 'more event')}" if posted[1:] else ""
        notify(workspace, posted[0].text + more, title="mem-watch")
    else:
        from memlib.mail.wakes import announce

        announce(workspace, watch.mailbox)
