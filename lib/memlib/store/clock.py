"""How old things are, for whatever erases by age.

A clock that leaps cannot be told from a long absence. So the store keeps the stretches in which its clock ran
steadily, and a leap between two of them counts as one day at most.
"""

from __future__ import annotations

import time

from memlib.base import times
from memlib.store import meta
from memlib.store.connection import Connection

LEAP_SECONDS = 7 * times.DAY  # a shorter gap is believed
_KEPT_STRETCHES = 500


def _stretches(db: Connection) -> list[list[float]]:
    """The first and last reading of each, in the order in which they came. The last ends now."""
    now = time.time()
    stretches: list[list[float]] = meta.get(db, "clock") or []
    if not stretches:  # release 0.1.0 noted only the last day of use
        last_day = db.value("SELECT unixepoch(value) FROM meta WHERE key = 'day'") or now
        stretches = [[last_day, last_day]]
    start, end = stretches[-1]
    if start <= now and abs(now - end) <= LEAP_SECONDS:
        return [*stretches[:-1], [start, now]]
    return [*stretches, [now, now]]


def note_reading(db: Connection) -> None:
    """Call it on each day of use."""
    meta.put(db, "clock", _stretches(db)[-_KEPT_STRETCHES:])


def epoch_days_ago(db: Connection, days: float) -> float:
    """A moment such that all which is dated before it is really `days` old, whichever readings were wrong."""
    left = days * times.DAY
    oldest = reached = time.time()
    for start, end in reversed(_stretches(db)):
        # A leap back takes a day off, so that a clock which goes to and fro ages nothing.
        left -= max(-times.DAY, min(reached - end, times.DAY))
        if left <= end - start:
            return min(oldest, end - max(left, 0))
        left -= end - start
        oldest, reached = min(oldest, start), start
    return min(oldest, reached - left)


def days_ago(db: Connection, days: float) -> str:
    """The same, as a stored time."""
    return times.iso(epoch_days_ago(db, days))
