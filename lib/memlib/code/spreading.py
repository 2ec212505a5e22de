"""Running a function over many items on every core."""

from __future__ import annotations

import fcntl
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from typing import IO, Any, NoReturn, TypeVar

from memlib.base.errors import MemError, explain

Item = TypeVar("Item")
Result = TypeVar("Result")
BATCH = 16
MIN_BATCHES_PER_WORKER = 3
MAX_WORKERS = 12  # beyond which the one process that writes cannot keep up
_PIPE_BYTES = 1 << 20


def workers_for(items: int) -> int:
    """1 means this process alone, as it must be where other threads make a fork unsafe."""
    if sum(type(thread).__name__ != "TMonitor" for thread in threading.enumerate()) > 1:  # tqdm's only sleeps
        return 1
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, min(cores, MAX_WORKERS, items // (BATCH * MIN_BATCHES_PER_WORKER)))


def spread(
    function: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Generator[list[Result], None, None]:
    """Yields the results a batch at a time, in order. The function must not touch a database of this process.

    The workers are plain forks: a pool's would outlive a killed parent, or import the caller's script again.
    """
    batches = [items[start : start + BATCH] for start in range(0, len(items), BATCH)]
    if workers == 1:
        yield from ([function(item) for item in batch] for batch in batches)
        return
    children: list[tuple[int, IO[bytes]]] = []
    try:
        for first in range(workers):
            share = ([function(item) for item in batch] for batch in batches[first::workers])
            children.append(_start(share, [pipe for _, pipe in children]))
        for number in range(len(batches)):
            yield _receive(children[number % workers][1])
    finally:
        for child, pipe in children:
            pipe.close()
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _start(results: Iterator[object], others: list[IO[bytes]]) -> tuple[int, IO[bytes]]:
    reading, writing = os.pipe()
    if sys.platform == "linux":
        with suppress(OSError):  # room for a worker to go on while the parent is busy
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    with warnings.catch_warnings(
        action="ignore", category=DeprecationWarning
    ):  # of the progress bar's thread
        child = os.fork()
    if not child:
        _serve(results, writing, [reading, *(pipe.fileno() for pipe in others)])
    os.close(writing)
    return child, open(reading, "rb")


def _serve(results: Iterator[object], writing: int, unused: list[int]) -> NoReturn:
    """With no reader left but the parent, a write fails once that has died, which ends the worker."""
    try:
        for descriptor in unused:
            os.close(descriptor)
        with open(writing, "wb") as pipe:
            try:
                for result in results:
                    pipe.write(pickle.dumps(result))
                    pipe.flush()
            except Exception as error:
                pipe.write(pickle.dumps(explain(error)))
    finally:
        os._exit(0)


def _receive(pipe: IO[bytes]) -> Any:
    try:
        result = pickle.load(pipe)
    except (EOFError, pickle.UnpicklingError):
        raise MemError(
            "a process died while indexing", "If memory is short, narrow the index with `index.include`."
        ) from None
    if isinstance(result, MemError):
        raise result
    return result
