"""What was said of a pair of memories. A verdict is tied to both revisions, so any change reopens the pair."""

from __future__ import annotations

from memlib.base import times
from memlib.base.errors import InvalidInputError
from memlib.base.record import Json, Record
from memlib.base.text import choice
from memlib.memories import table
from memlib.memories.reads import resolve_id
from memlib.store.database import Database
from memlib.store.workspace import Workspace

VERDICTS = ("unrelated", "supplement", "duplicate", "contradiction", "open")


class Verdict(Record):
    first: str
    second: str
    verdict: str


def give(workspace: Workspace, first: str, second: str, verdict: str) -> Verdict:
    db = workspace.db
    given = Verdict(
        first=resolve_id(db, first),
        second=resolve_id(db, second),
        verdict=choice(verdict, VERDICTS, "verdict"),
    )
    if given.first == given.second:
        raise InvalidInputError("a verdict is about two different memories", "`mem hygiene` lists the pairs.")
    source = table.current_source(workspace)
    with db.write():
        revisions = sorted(table.head(db, resolve_id(db, each))[0] for each in (given.first, given.second))
        db.run(
            "INSERT INTO verdicts VALUES (?1, ?2, ?3, ?4, ?5)"
            f" ON CONFLICT DO UPDATE SET verdict = ?3, time = {times.sql_after('time', '?4')}, source = ?5",
            (*revisions, given.verdict, times.now(), source),
        )
    return given


def judged(db: Database) -> set[frozenset[str]]:
    """The pairs of revisions that have a verdict."""
    return set(map(frozenset, db.rows("SELECT lower, higher FROM verdicts WHERE verdict != 'open'")))


def carry_over(db: Database, old: str, new: str) -> None:
    """What was said of a revision holds for a later one that says the same."""
    db.run(
        "INSERT OR IGNORE INTO verdicts SELECT min(other, ?2), max(other, ?2), verdict, time, source"
        " FROM (SELECT iif(lower = ?1, higher, lower) AS other, * FROM verdicts WHERE ?1 IN (lower, higher))",
        (old, new),
    )


def receive(db: Database, row: Json) -> None:
    """Store a verdict as the merge with another store has settled it."""
    db.run(
        "INSERT INTO verdicts (lower, higher, verdict, time, source)"
        " VALUES (:lower, :higher, :verdict, :time, :source)"
        " ON CONFLICT DO UPDATE SET verdict = :verdict, time = :time, source = :source",
        row,
    )
