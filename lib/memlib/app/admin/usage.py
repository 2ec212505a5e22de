"""What mem has given to agents, day by day, and what it cost."""

from __future__ import annotations

import time
from collections.abc import Sequence
from datetime import date, timedelta

from memlib.base import times
from memlib.base.errors import InvalidInputError
from memlib.base.record import Record
from memlib.memories import reads
from memlib.memories.model import Memory
from memlib.recall.misses import count_misses
from memlib.store.connection import as_list
from memlib.store.workspace import Workspace

MAX_DAYS = 3_660
MOST_GIVEN = 5
# Each purpose and its kind in the activity log. The remaining kinds are nudges, blocks and the like.
PURPOSES = {"brief": "briefs", "injection": "memories", "history": "history", "query": "searches"}
REMINDERS = "reminders"
_GIVEN = "time >= ?1 AND tokens AND scope IN (SELECT value FROM json_each(?2))"


class DayOfUse(Record):
    day: str  # in this machine's time zone
    times: dict[str, int]  # how often mem spoke, by purpose
    tokens: dict[str, int]


class MemoryUse(Record):
    memory: Memory
    times: int


class Usage(Record):
    days: list[DayOfUse]  # the earliest first, with none left out
    conversations: int  # that were given anything
    times: int
    tokens: int
    misses: int  # how often the user had to say what a memory already said
    most_given: list[MemoryUse]  # for a prompt or a tool call, since a brief repeats itself


def usage(workspace: Workspace, scopes: Sequence[str], days: int) -> Usage:
    if not 1 <= days <= MAX_DAYS:
        raise InvalidInputError(f"the days must be from 1 to {MAX_DAYS:,}")
    db, first = workspace.db, date.today() - timedelta(days - 1)
    since = times.iso(time.mktime(first.timetuple()))
    bindings, purposes = (since, as_list(scopes)), [*PURPOSES.values(), REMINDERS]
    by_day = {
        day: DayOfUse(day=day, times=dict.fromkeys(purposes, 0), tokens=dict.fromkeys(purposes, 0))
        for day in (str(first + timedelta(each)) for each in range(days))
    }
    for day, kind, count, tokens in db.rows(
        f"SELECT date(time, 'localtime'), kind, count(*), sum(tokens) FROM activity WHERE {_GIVEN} GROUP BY 1, 2",
        bindings,
    ):
        if use := by_day.get(day):  # a wrong clock may have dated it later than today
            use.times[PURPOSES.get(kind, REMINDERS)] += count
            use.tokens[PURPOSES.get(kind, REMINDERS)] += tokens
    counts = dict(
        db.rows(
            "SELECT i.value, count(*) FROM activity, json_each(ids) i"
            f" WHERE kind = 'injection' AND {_GIVEN} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {MOST_GIVEN}",
            bindings,
        )
    )
    return Usage(
        days=list(by_day.values()),
        conversations=db.value(f"SELECT count(DISTINCT session) FROM activity WHERE {_GIVEN}", bindings) or 0,
        times=sum(sum(each.times.values()) for each in by_day.values()),
        tokens=sum(sum(each.tokens.values()) for each in by_day.values()),
        misses=sum(count_misses(db, list(scopes), since).values()),
        most_given=[
            MemoryUse(memory=each, times=counts[each.id]) for each in reads.by_ids(workspace, list(counts))
        ],
    )
