"""The time by which the work in hand must be done. Each thread has its own, and most work has none."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Deadline:
    def __init__(self, end: float) -> None:
        self.end = end  # on the monotonic clock
        self.gave_up: list[str] = []  # what was left undone in order to meet it


_current: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


@contextmanager
def until(end: float) -> Iterator[Deadline]:
    deadline = Deadline(end)
    token = _current.set(deadline)
    try:
        yield deadline
    finally:
        _current.reset(token)


def seconds_left() -> float:
    deadline = _current.get()
    return deadline.end - time.monotonic() if deadline else float("inf")


def allowance(seconds: float) -> float:
    """How long one wait may last: never so long that nothing could be done after it."""
    return min(seconds, seconds_left() / 3)


def check(end: float | None) -> None:
    if end is not None and time.monotonic() > end:
        raise TimeoutError


def give_up(what: str) -> None:
    if (deadline := _current.get()) and what not in deadline.gave_up:
        deadline.gave_up.append(what)
