"""What the gate did in the last week, from the activity log."""

from __future__ import annotations

from collections import Counter

from memlib.base import times
from memlib.base.record import Record
from memlib.gate import overrides
from memlib.store import activity
from memlib.store.database import Database

DAYS = 7
_CAUSES_SHOWN = 5


class GateWeek(Record):
    nudges: int
    blocks: int
    overrides: int  # approvals that were used
    blocked_by: dict[str, int]  # the rules and checks that blocked most
    waiting: int  # requests for an override, in any repository


def last_week(db: Database, scopes: list[str]) -> GateWeek:
    entries = activity.reasons_since(db, scopes, times.now(-DAYS * times.DAY), ("nudge", "block", "override"))
    kinds = Counter(kind for kind, _ in entries)
    causes = Counter(reason.partition(" ")[0].rstrip(":") for kind, reason in entries if kind == "block")
    return GateWeek(
        nudges=kinds["nudge"],
        blocks=kinds["block"],
        overrides=kinds["override"],
        blocked_by=dict(causes.most_common(_CAUSES_SHOWN)),
        waiting=sum(each.state == "requested" for each in overrides.listed(db)),
    )
