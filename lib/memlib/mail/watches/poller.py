"""The one process that polls a database's watches, and starting it."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from memlib.base import faults, files
from memlib.base.paths import Environment
from memlib.mail.watches import table
from memlib.store.database import Database
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from collections.abc import Callable
    from concurrent.futures import Future

    from memlib.mail.inbox import Message

TICK_SECONDS = 1.0
RETRY_SECONDS = 60  # after a poll that could not be recorded
MAX_AT_ONCE = 16


def lock_path(db: Database) -> str:
    return db.path + ".poller.lock"


def start_if_needed(workspace: Workspace) -> None:
    """Start the poller if a watch is active and none is running."""
    db = workspace.db
    if table.schedule(db) and db.writable:
        workspace.start_unless_running("mem-watch", "run", lock_path(db))


@contextmanager
def _polling(db: Database, env: Environment) -> Iterator[Callable[[str], Future[list[Message]]]]:
    """Yields a function that starts a poll. Each has a thread, so that a slow command holds up no other watch."""
    from concurrent.futures import ThreadPoolExecutor

    from memlib.mail.watches.poll import poll

    stopping = False

    def poll_apart(watch_id: str) -> list[Message]:
        with closing(Workspace("/", db.path, env=env)) as workspace:
            return poll(workspace, watch_id, lambda: stopping)

    pool = ThreadPoolExecutor(MAX_AT_ONCE)
    try:
        yield lambda watch_id: pool.submit(poll_apart, watch_id)
    finally:
        stopping = True
        pool.shutdown(cancel_futures=True)
    if os.path.exists(db.path):
        table.sweep_locks(db)


def poll_all(workspace: Workspace, mailbox: str) -> list[Message]:
    """Poll every active watch now, whether or not a poller runs. Returns the events for `mailbox`."""
    db = workspace.db
    active = {watch.id: watch for watch in table.listed(db) if watch.state == "active"}
    with _polling(db, workspace.env) as start:
        polls = {watch_id: start(watch_id) for watch_id in active}
        posted = {watch_id: each.result() for watch_id, each in polls.items()}
    for watch in table.listed(db):
        if watch.failures and watch.id in active:
            workspace.warn(f"the watch {watch.id} could not be polled: {watch.last}")
    return [event for watch in active.values() if watch.mailbox == mailbox for event in posted[watch.id]]


def run(workspace: Workspace) -> bool:
    """Poll until no watch is active. False if another poller is doing so."""
    # A watch added just as the lock is released starts no poller, so look once more afterwards.
    while _schedule(workspace.db):
        with files.lock(lock_path(workspace.db), wait=False) as only_poller:
            if not only_poller:
                return False
            _keep_polling(workspace)
    return True


def _schedule(db: Database) -> dict[str, float]:
    return table.schedule(db) if os.path.exists(db.path) else {}


def _keep_polling(workspace: Workspace) -> None:
    from concurrent.futures import FIRST_COMPLETED, wait

    running: dict[str, Future[list[Message]]] = {}
    not_before: dict[str, float] = {}
    with _polling(workspace.db, workspace.env) as start:
        while schedule := _schedule(workspace.db):
            for watch_id, due in schedule.items():
                if watch_id not in running and max(due, not_before.get(watch_id, 0)) <= time.time():
                    running[watch_id] = start(watch_id)
            if running:
                wait(running.values(), TICK_SECONDS, FIRST_COMPLETED)
            else:
                time.sleep(TICK_SECONDS)
            for watch_id in [watch_id for watch_id, each in running.items() if each.done()]:
                if isinstance(error := running.pop(watch_id).exception(), Exception):
                    faults.record_error(workspace.paths, "mem-watch", error)
                    not_before[watch_id] = time.time() + RETRY_SECONDS
