"""Holding a hook's program to its deadline: a child reads the event and answers it, and this process only waits.

It imports little, since a fork costs by the memory that both processes then share.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress

from memlib.base import watchdog

HOOK_SECONDS = 6.0  # hosts are told to wait 10
LAST_HOOK_SECONDS = 2.0  # and 3 at a session's end
RECORDING_SECONDS = 0.7
MAX_EVENT_BYTES = 256_000_000


class Overseer:
    """The waiting process, as its child sees it."""

    def __init__(self, report: watchdog.Report) -> None:
        self._report, self._started = report, time.monotonic()

    def allow(self, seconds: float) -> float:
        """Have this process ended so long after it started. Returns when, on the monotonic clock."""
        end = self._started + seconds
        watchdog.end_process_after(max(end - time.monotonic(), 0.001))  # 0 would mean never
        return end

    def tell(self, answer: str, late: tuple[str, float] | None = None) -> None:
        """What to print. If this is its last word, `late` names the hook that overran, and the time that it had."""
        self._report({"answer": answer, "late": late})


def read_standard_input() -> bytes:
    from memlib.base.files import read_bytes

    return b"" if not sys.stdin or sys.stdin.isatty() else read_bytes(sys.stdin.buffer, MAX_EVENT_BYTES)


def oversee(answer: Callable[[Overseer | None], str], env: Mapping[str, str], db: str | None) -> str:
    """What to print. The caller must have no other thread, and no database open."""
    if env.get("MEM_DEBUG"):
        return answer(None)

    def work(report: watchdog.Report) -> None:
        overseer = Overseer(report)
        overseer.tell(answer(overseer))

    def record(_: object) -> None:
        record_lateness(env, db, *last["late"])

    try:
        last = watchdog.in_child(work, HOOK_SECONDS) or {
            "answer": "",
            "late": ("reading an event", HOOK_SECONDS),
        }
    except watchdog.NoChildError:
        return answer(None)
    if last["late"]:
        try:
            watchdog.in_child(record, RECORDING_SECONDS)
        except watchdog.NoChildError:
            watchdog.in_thread(record, RECORDING_SECONDS)
    return str(last["answer"])


def record_lateness(env: Mapping[str, str], db: str | None, where: str, seconds: float) -> None:
    from memlib.base import faults, paths, pauses
    from memlib.store.workspace import Workspace

    places = paths.locate(env, db)
    if pauses.is_resting(places, env):
        return
    faults.record(places, where, f"did not finish in {seconds:g} seconds, and answered with what it had")
    # The worker has time for what was queued, and for a migration that no hook could finish.
    with suppress(Exception), closing(Workspace("/", places.db, env=env)) as workspace:
        from memlib.store.jobs import worker_lock_path

        workspace.start_unless_running("mem", "worker", worker_lock_path(workspace.db))


def say(text: str) -> None:
    if text:
        with suppress(OSError), open(os.dup(1), "w") as out:  # the host may have stopped listening
            out.write(text + "\n")
