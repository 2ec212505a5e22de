"""Keeping the protocol's streams clean, and ending when the host does."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from typing import NoReturn, TextIO

PARENT_POLL_SECONDS = 1.0


def claim_standard_streams() -> tuple[TextIO, TextIO]:
    """Take private copies for the protocol. Whatever else prints, native code too, goes to standard error."""
    reader = open(os.dup(0), encoding="utf-8", errors="replace")  # noqa: SIM115
    writer = open(os.dup(1), "w", encoding="utf-8", errors="replace", newline="\n")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return reader, writer


def exit_now() -> NoReturn:
    """Without waiting for a thread that is blocked on input. A write in progress is simply rolled back."""
    try:
        sys.stderr.flush()
    finally:
        os._exit(0)


def exit_with_parent() -> None:
    """Input does not close when the host is killed, if another process holds the pipe."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(PARENT_POLL_SECONDS)
        exit_now()

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
