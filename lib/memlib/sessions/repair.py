"""Bringing an archived session into line with a new reading of its transcript.

A turn that the reading does not mention stays, since the host may have dropped it since.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from memlib.sessions import archive
from memlib.store.connection import as_list
from memlib.store.database import Database


def repair(db: Database, session: int, order: Sequence[str], disowned: Iterable[str]) -> None:
    """Call it once the reading's turns are stored. They and the `disowned` are named by their ids in the source."""
    with db.write():
        _put_in_order(db, session, order)
        db.run(
            "DELETE FROM turns WHERE session = ? AND turn IN (SELECT value FROM json_each(?))",
            (session, as_list(set(disowned) - set(order))),
        )
        db.run(
            "UPDATE sessions SET (turns, started, ended) ="
            " (SELECT count(*), min(time), max(time) FROM turns WHERE session = ?1) WHERE n = ?1",
            (session,),
        )


def retitle(db: Database, session: int, key: str) -> None:
    """The old title may have come from a turn that is gone."""
    sql = "SELECT role, text FROM turns WHERE session = ? AND role = ? ORDER BY n LIMIT 1"
    firsts = [row for role in ("user", "summary") for row in db.rows(sql, (session, role))]
    archive.rename(db, key, archive.opening(firsts))


def _put_in_order(db: Database, session: int, order: Sequence[str]) -> None:
    """A turn's row number is its place, so all from the first misplaced one get new numbers."""
    places = {name: place for place, name in enumerate(order)}
    ranked, place = [], -1
    for n, name in db.rows("SELECT n, turn FROM turns WHERE session = ? ORDER BY n", (session,)):
        place = places.get(name, place)  # an unmentioned one stays behind its neighbour
        ranked.append((place, n))
    previous, free = 0, db.value("SELECT coalesce(max(n), 0) + 1 FROM turns")
    for _, n in sorted(ranked):
        if n > previous:
            previous = n
        else:
            # Naming the text makes the word index follow.
            db.run("UPDATE turns SET n = ?, text = text WHERE n = ?", (free, n))
            previous, free = free, free + 1
