"""Running a function over many items on every core, in forked processes."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
BATCH = 16
MIN_BATCHES_PER_WORKER = 3
MAX_WORKERS = 12  # beyond which the one process that writes cannot keep up
BATCHES_AHEAD = 48  # how far the others may go on while one batch is slow; their results wait in memory


def workers_for(items: int) -> int:
    """1 means this process alone, as it must be where other threads make a fork unsafe."""
    if sum(type(thread).__name__ != "TMonitor" for thread in threading.enumerate()) > 1:  # tqdm's only sleeps
        return 1
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, min(cores, MAX_WORKERS, items // (BATCH * MIN_BATCHES_PER_WORKER)))


def spread(
    function: Callable[[Item], Result], items: Sequence[Item], workers: int, deadline: float | None = None
) -> Generator[list[Result], None, None]:
    """Yields the results a batch at a time, in order, or raises TimeoutError once the deadline has passed.

    The function must not touch a database of this process.
    """
    batches = [items[start : start + BATCH] for start in range(0, len(items), BATCH)]
    if workers == 1:
        yield from ([function(_in_time(item, deadline)) for item in batch] for batch in batches)
        return
    from memlib.code.index.crew import Crew

    with closing(Crew(lambda number: [function(item) for item in batches[number]])) as crew:
        for _ in range(workers):
            crew.add_worker()
        for number in range(min(BATCHES_AHEAD, len(batches))):
            crew.assign(number)
        done: dict[int, list[Result]] = {}
        for number in range(len(batches)):
            while number not in done:
                done |= crew.finished(deadline)
            if number + BATCHES_AHEAD < len(batches):
                crew.assign(number + BATCHES_AHEAD)
            yield done.pop(number)


def _in_time(item: Item, deadline: float | None) -> Item:
    if deadline is not None and time.monotonic() > deadline:
        raise TimeoutError
    return item
