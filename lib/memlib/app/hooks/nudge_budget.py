"""All the nudges of a session share one small budget."""

from __future__ import annotations

from memlib.app.gate.rehearsal import Rehearsal
from memlib.app.hooks.hook import Hook
from memlib.store import visits

MAX_NUDGES = 5
_SPENT = "nudge budget"


def nudges_left(hook: Hook) -> int:
    return MAX_NUDGES - len(visits.told(hook.db, hook.session, _SPENT))


def spend_nudge(hook: Hook) -> bool:
    """False if none is left, or if it could not be recorded, as it would then come again and again."""

    def spend() -> bool:
        with hook.db.write():
            left = nudges_left(hook)
            return left > 0 and bool(visits.tell(hook.db, hook.session, _SPENT, [str(left)]))

    return hook.note(spend, isinstance(hook, Rehearsal) and nudges_left(hook) > 0)
