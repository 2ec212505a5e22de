"""A miss: the person had to say what a memory already says. It counts against delivery, never against the memory."""

from __future__ import annotations

from collections import Counter

from memlib.store import activity
from memlib.store.database import Database

MISS = "miss"  # its kind in the activity log
NOT_GIVEN, NOT_FOLLOWED = "not given in time", "given but not followed"


def miss_reason(was_given: bool) -> str:
    return f"the user had to say what this memory says: {NOT_FOLLOWED if was_given else NOT_GIVEN}"


def count_misses(db: Database, scopes: list[str], since: str) -> dict[str, int]:
    """By cause. Those of a purged memory or conversation have lost theirs, and are left out."""
    causes = (reason.partition(": ")[2] for _, reason in activity.reasons_since(db, scopes, since, [MISS]))
    return dict(Counter(filter(None, causes)))
