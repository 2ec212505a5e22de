"""The rows that mining keeps: the forms that failed, their fixes, and each time that one was run."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from memlib.memories.scopes import USER
from memlib.store.database import Database
from memlib.upkeep.pitfalls.fixes import Fix, Found
from memlib.upkeep.pitfalls.forms import Form

MAX_RUNS, MAX_FIXES = 1_000, 200  # the latest of each that are weighed, so that the work does not grow
# A sub-agent's session belongs to the conversation that started it.
_CONVERSATION = (
    "coalesce((SELECT parent FROM sessions WHERE id = s.parent AND host = s.host), s.parent, s.id)"
)
_WITH_SESSION = "CROSS JOIN turns t ON t.id = x.turn CROSS JOIN sessions s ON s.n = t.session"


class Row(NamedTuple):
    n: int
    scope: str
    head: str
    detail: str
    bare: str
    kind: str  # its cause
    proven: bool
    erased: bool
    memory: str | None
    verdict: str
    footing: str
    warned: str | None

    @property
    def form(self) -> Form:
        return Form(self.head, self.detail, self.bare)


class Run(NamedTuple):
    time: str
    failed: bool
    conversation: str
    scope: str


class Sighting(NamedTuple):
    """A fix, and where it was seen."""

    fix: Fix
    time: str
    conversation: str
    scope: str


def select(db: Database, condition: str, *bindings: object) -> list[Row]:
    """The more general forms come first."""
    order = "scope != 'user', length(head) + length(detail), n"
    sql = f"SELECT {', '.join(Row._fields)} FROM pitfalls WHERE {condition} ORDER BY {order}"
    return list(map(Row._make, db.rows(sql, bindings)))


def update(db: Database, n: int, **values: Any) -> None:
    db.run(f"UPDATE pitfalls SET {' = ?, '.join(values)} = ? WHERE n = ?", (*values.values(), n))


def reopen_verdicts(db: Database) -> None:
    with db.write():
        db.run("UPDATE pitfalls SET due = 1 WHERE memory IS NOT NULL")


def delete(db: Database, n: int) -> None:
    db.run("DELETE FROM pitfalls WHERE n = ?", (n,))


def add_fix(db: Database, scope: str, found: Found) -> None:
    fix, key = found.fix, (*found.form, found.cause)
    n = db.value(
        "SELECT n FROM pitfalls WHERE (head, detail, bare, kind) = (?, ?, ?, ?) AND scope IN (?, ?)",
        (*key, scope, USER),
    ) or db.value(
        "INSERT INTO pitfalls (head, detail, bare, kind, scope) VALUES (?, ?, ?, ?, ?) RETURNING n",
        (*key, scope),
    )
    # Another way round makes some of what counted as the form's successes something else.
    is_new_way = bool(fix.added or fix.preparation) and (fix.added, fix.preparation) not in ways_round(db, n)
    if db.run(f"INSERT OR IGNORE INTO pitfall_fixes VALUES (?{', ?' * len(fix)})", (n, *fix)):
        db.run("UPDATE pitfalls SET due = 1, proven = proven AND NOT ? WHERE n = ?", (is_new_way, n))


def ways_round(db: Database, n: int) -> list[tuple[str, str]]:
    """Each added word and preparation with which the form has worked."""
    return db.rows(
        "SELECT DISTINCT added, preparation FROM"
        f" (SELECT added, preparation FROM pitfall_fixes WHERE pitfall = ? ORDER BY rowid DESC LIMIT {MAX_FIXES})",
        (n,),
    )


def note_runs(db: Database, n: int, outcomes: Iterable[tuple[str, str, bool | None]]) -> None:
    """Each is a turn, its time, and whether it failed. With None it is no success, but a known failure stays."""
    changed = 0
    for turn, time, failed in outcomes:
        if failed is None:
            changed += db.run(
                "DELETE FROM pitfall_runs WHERE turn = ? AND pitfall = ? AND NOT failed", (turn, n)
            )
        else:
            changed += db.run(
                "INSERT INTO pitfall_runs SELECT ?1, id, ?3, ?4 FROM turns WHERE id = ?2"
                " ON CONFLICT DO UPDATE SET failed = 1 WHERE excluded.failed AND NOT failed",
                (n, turn, time, failed),
            )
    if changed:
        update(db, n, due=True)


def runs_of(db: Database, n: int) -> list[Run]:
    """In conversations that are not forgotten, oldest first."""
    rows = db.rows(
        f"SELECT x.time, t.n, x.failed, {_CONVERSATION}, s.scope FROM pitfall_runs x {_WITH_SESSION}"
        f" WHERE x.pitfall = ? AND s.state = 'active' ORDER BY x.time DESC LIMIT {MAX_RUNS}",
        (n,),
    )
    return [Run(time, *rest) for time, _, *rest in sorted(rows)]


def sightings_of(db: Database, n: int, *, forgotten_too: bool = False) -> list[Sighting]:
    """Oldest first."""
    rows = db.rows(
        f"SELECT t.time, {_CONVERSATION}, s.scope, x.{', x.'.join(Fix._fields)} FROM pitfall_fixes x {_WITH_SESSION}"
        f" WHERE x.pitfall = ? AND (s.state = 'active' OR ?) ORDER BY x.rowid DESC LIMIT {MAX_FIXES}",
        (n, forgotten_too),
    )
    return [
        Sighting(Fix(*fix), time, conversation, scope) for time, conversation, scope, *fix in sorted(rows)
    ]


def overlapping(db: Database, row: Row) -> list[Row]:
    """Other accounts of the same failures."""
    return select(
        db,
        "n != ?1 AND n IN (SELECT n FROM pitfalls WHERE (head, detail, bare) = (?2, ?3, ?4) AND scope IN (?5, 'user')"
        " UNION SELECT pitfall FROM pitfall_fixes WHERE turn IN"
        f" (SELECT turn FROM pitfall_fixes WHERE pitfall = ?1 ORDER BY rowid DESC LIMIT {MAX_FIXES}))",
        row.n,
        *row.form,
        row.scope,
    )


def absorb(db: Database, kept: int, other: int) -> None:
    db.run("UPDATE OR IGNORE pitfall_fixes SET pitfall = ? WHERE pitfall = ?", (kept, other))
    db.run("UPDATE OR IGNORE pitfall_runs SET pitfall = ? WHERE pitfall = ?", (kept, other))
    delete(db, other)
    update(db, kept, proven=False, due=True)


def move_scope(db: Database, origin: str, target: str) -> None:
    for row in select(db, "scope = ?", origin):
        twins = select(db, "(head, detail, bare, kind, scope) = (?, ?, ?, ?, ?)", *row.form, row.kind, target)
        if twins:
            update(db, twins[0].n, memory=twins[0].memory or row.memory)
            absorb(db, twins[0].n, row.n)
        else:
            update(db, row.n, scope=target, proven=False, due=True)


def note_mined(db: Database, session: int, through: int, changes: int) -> None:
    """`changes` is how many of those that were waiting have been dealt with."""
    db.run(
        "UPDATE minings SET through = ?, due = max(due - ?, 0) WHERE session = ?", (through, changes, session)
    )


def take_news(db: Database, memories: Iterable[str]) -> list[str]:
    """Those of them that nobody else has announced."""
    with db.write():
        return [
            each
            for each in memories
            if db.run("UPDATE pitfalls SET news = 0 WHERE memory = ? AND news", (each,))
        ]
