"""The daily cap on tokens. Days are those of UTC."""

from __future__ import annotations

from memlib.base import times
from memlib.base.errors import MemError
from memlib.store.database import Database


class OverBudgetError(MemError):
    """Not a failure: the work waits for the next day."""

    code = "over_budget"


def next_day() -> str:
    return f"{times.now(times.DAY)[:10]}T00:00:00Z"


def spent_today(db: Database) -> int:
    return int(db.value("SELECT tokens FROM llm_spending WHERE day = ?", (times.now()[:10],)) or 0)


def reserve(db: Database, tokens: int, cap: int) -> str:
    """Charge for a request beforehand, so that one whose process dies still counts. Returns the day charged."""
    with db.write():
        if (spent := spent_today(db)) + tokens > cap:
            raise OverBudgetError(
                f"{spent:,} of today's {cap:,} tokens are spent, and the next request needs about {tokens:,}",
                "The rest waits for tomorrow, unless you raise `llm.daily_tokens`.",
            )
        charge(db, day := times.now()[:10], tokens)
    return day


def charge(db: Database, day: str, tokens: int) -> None:
    with db.write():
        db.run(
            "INSERT INTO llm_spending VALUES (?1, ?2) ON CONFLICT DO UPDATE SET tokens = tokens + ?2",
            (day, tokens),
        )
