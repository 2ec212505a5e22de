"""Forked processes that run numbered tasks."""

from __future__ import annotations

import fcntl
import os
import pickle
import selectors
import signal
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from memlib.base.errors import MemError, explain

_NUMBER_BYTES = 4
_PIPE_BYTES = 1 << 20


class Crew:
    """Forked processes that take numbered tasks from one pipe, and each answer on its own."""

    def __init__(self, task: Callable[[int], object]) -> None:
        self._task = task
        self._children: dict[int, int] = {}  # the process at the other end of each pipe
        self._tasks_out, self._tasks_in = os.pipe()
        self._selector = selectors.PollSelector()

    def add_worker(self) -> None:
        reading, writing = os.pipe()
        if sys.platform == "linux":
            with suppress(OSError):  # room for a worker to go on while the parent is busy
                fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        # The warning is of the progress bar's thread, which only sleeps.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            child = os.fork()
        if not child:
            self._serve(writing, unused=[reading, self._tasks_in, *self._children])
        os.close(writing)
        self._children[reading] = child
        self._selector.register(reading, selectors.EVENT_READ)

    def assign(self, number: int) -> None:
        os.write(self._tasks_in, number.to_bytes(_NUMBER_BYTES))

    def finished(self, deadline: float | None) -> dict[int, Any]:
        """Waits for a result, and gives those that are ready by their numbers."""
        left = None if deadline is None else deadline - time.monotonic()
        if (left is not None and left <= 0) or not (ready := self._selector.select(left)):
            raise TimeoutError
        return dict(_receive(key.fd) for key, _ in ready)

    def close(self) -> None:
        for child in self._children.values():
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
        for descriptor in (self._tasks_in, self._tasks_out, *self._children):
            os.close(descriptor)

    def _serve(self, writing: int, unused: list[int]) -> NoReturn:
        """Only the parent holds the pipes' other ends, so its death ends the worker."""
        try:
            for descriptor in unused:
                os.close(descriptor)
            with open(writing, "wb") as pipe:
                while ticket := os.read(self._tasks_out, _NUMBER_BYTES):
                    number = int.from_bytes(ticket)
                    try:
                        message = pickle.dumps((number, self._task(number)))
                    except Exception as error:
                        message = pickle.dumps(explain(error))
                    pipe.write(len(message).to_bytes(_NUMBER_BYTES) + message)
                    pipe.flush()
        finally:
            os._exit(0)


def _receive(pipe: int) -> Any:
    result = pickle.loads(_read(pipe, int.from_bytes(_read(pipe, _NUMBER_BYTES))))
    if isinstance(result, MemError):
        raise result
    return result


def _read(pipe: int, size: int) -> bytes:
    parts = []
    while size:
        if not (part := os.read(pipe, size)):
            raise MemError(
                "a process died while indexing",
                "If memory is short, narrow the index with `index.include`.",
                code="died",
            )
        parts.append(part)
        size -= len(part)
    return b"".join(parts)
