"""The one process that polls a database's watches, and starting it."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from memlib.base import faults, files
from memlib.base.errors import explain
from memlib.base.programs import find_program, start_detached
from memlib.mail import watches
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
    if not watches.schedule(db) or not db.writable or not workspace.config.flag("jobs.background"):
        return
    with files.lock(lock_path(db), wait=False) as idle:
        if not idle:
            return
    if program := find_program("mem-watch"):
        # The poller starts in another folder, where a relative path would name something else.
        home = {"MEM_HOME": workspace.paths.data} if os.environ.get("MEM_HOME") else {}
        start_detached([program, "--db", db.path, "run"], os.environ | home)
    else:
        workspace.warn("cannot find the `mem-watch` program, so nothing polls the watches")


@contextmanager
def _polling(db: Database) -> Iterator[Callable[[str], Future[list[Message]]]]:
    """Yields a function that starts a poll. Each has a thread, so that a slow command holds up no other watch."""
    from concurrent.futures import ThreadPoolExecutor

    from memlib.mail.watch_polls import poll

    stopping = False

    def poll_apart(watch_id: str) -> list[Message]:
        with closing(Workspace("/", db.path)) as workspace:
            return poll(workspace, watch_id, lambda: stopping)

    pool = ThreadPoolExecutor(MAX_AT_ONCE)
    try:
        yield lambda watch_id: pool.submit(poll_apart, watch_id)
    finally:
        stopping = True
        pool.shutdown(cancel_futures=True)
    if os.path.exists(db.path):
        watches.sweep_locks(db)


def poll_all(workspace: Workspace, mailbox: str) -> list[Message]:
    """Poll every active watch now, whether or not a poller runs. Returns the events for `mailbox`."""
    db = workspace.db
    active = {watch.id: watch for watch in watches.listed(db) if watch.state == "active"}
    with _polling(db) as start:
        polls = {watch_id: start(watch_id) for watch_id in active}
        posted = {watch_id: each.result() for watch_id, each in polls.items()}
    for watch in watches.listed(db):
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
    return watches.schedule(db) if os.path.exists(db.path) else {}


def _keep_polling(workspace: Workspace) -> None:
    from concurrent.futures import FIRST_COMPLETED, wait

    running: dict[str, Future[list[Message]]] = {}
    not_before: dict[str, float] = {}
    with _polling(workspace.db) as start:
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
                    faults.record(workspace.paths, "mem-watch", str(explain(error)))
                    not_before[watch_id] = time.time() + RETRY_SECONDS
