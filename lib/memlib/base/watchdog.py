"""Work that may never return, waited for only so long. It reports as it goes, and its last report is the result."""

from __future__ import annotations

import marshal
import os
import signal
from collections.abc import Callable
from contextlib import suppress

TYPE_CHECKING = False  # `typing` is better loaded after the fork
if TYPE_CHECKING:
    from memlib.base.record import Json

    Report = Callable[[Json], None]
    Work = Callable[[Report], None]


class NoChildError(Exception):
    """No more processes are allowed."""


def end_process_after(seconds: float) -> None:
    """The system ends it, even inside a library or a regular expression. 0 calls that off."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    signal.setitimer(signal.ITIMER_REAL, seconds)


def start_child(work: Callable[[], None]) -> int:
    """Its process id. The caller must have no other thread, and no database open."""
    child = os.fork()
    if child:
        return child
    try:
        work()
        os._exit(0)
    finally:
        os._exit(1)


def in_child(work: Work, seconds: float) -> Json | None:
    """For a short-lived program. It outlasts any hang, and a crash."""
    reader, writer = os.pipe()

    def run() -> None:
        end_process_after(seconds)
        with open(writer, "wb") as pipe:

            def report(fields: Json) -> None:
                marshal.dump(fields, pipe)
                pipe.flush()

            work(report)

    try:
        child = start_child(run)
    except OSError:
        os.close(reader)
        raise NoChildError from None
    finally:
        os.close(writer)
    last: Json | None = None
    with open(reader, "rb") as pipe, suppress(EOFError):  # also for a report that was cut short
        while True:
            last = marshal.load(pipe)
    with suppress(ChildProcessError):
        os.waitpid(child, 0)
    return last


def in_thread(work: Work, seconds: float) -> Json | None:
    """For a process that lives on. Late work is left to end by itself, and one call that keeps the GIL delays this."""
    import threading

    reports: list[Json] = []
    thread = threading.Thread(target=work, args=(reports.append,), daemon=True)
    thread.start()
    thread.join(seconds)
    return reports[-1] if reports else None
