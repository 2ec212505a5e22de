"""The records that are one row of a table, and how two copies of each become one."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from memlib.base.record import Json
from memlib.base.text import MARKER
from memlib.facts.model import Fact
from memlib.memories import feedback, links, purge
from memlib.sessions import focus, handoffs
from memlib.store.connection import Connection
from memlib.store.database import Database
from memlib.upkeep.pairs import verdicts

_JSON_COLUMNS = ("source", "decisions", "files", "next")


class Table(NamedTuple):
    name: str
    key: tuple[str, ...]
    others: tuple[str, ...]
    scopes: tuple[str, ...]  # SQL for each scope that the row `t` lies in


def _of_memory(memory: str) -> str:
    return f"(SELECT scope FROM memories WHERE id = {memory})"


def _of_revision(revision: str) -> str:
    return _of_memory(f"(SELECT memory FROM revisions WHERE id = {revision})")


def _table(name: str, key: str, others: str, *scopes: str) -> Table:
    return Table(name, tuple(key.split()), tuple(others.split()), scopes)


TABLES = {
    "tombstone": _table("tombstones", "id", "time"),
    "link": _table(
        "links", "origin target kind", "updated removed", _of_memory("t.origin"), _of_memory("t.target")
    ),
    "verdict": _table(
        "verdicts", "lower higher", "verdict time source", _of_revision("t.lower"), _of_revision("t.higher")
    ),
    "fact": Table("facts", ("id",), Fact._fields[1:], ("t.scope",)),
    "handoff": _table(
        "handoffs",
        "id",
        "scope time cleared worktree branch commit host session agent goal state decisions files next",
        "t.scope",
    ),
    "priority": _table("priorities", "id", "scope state position created updated text", "t.scope"),
}
FEEDBACK = _table("feedback", "id", "memory signal weight time source place situation")
# Each table is written by the folder that owns it. Facts have a merge of their own.
_WRITERS = {
    "tombstones": purge.receive_tombstone,
    "links": links.receive,
    "feedback": feedback.receive,
    "verdicts": verdicts.receive,
    "handoffs": handoffs.receive,
    "priorities": focus.receive,
}


def quoted(names: tuple[str, ...]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def select(db: Connection, table: Table, test: str, bindings: Any) -> Iterator[Json]:
    names = table.key + table.others
    sql = f"SELECT {quoted(names)} FROM {table.name} t WHERE {test} ORDER BY {quoted(table.key)}"
    for row in db.stream(sql, bindings):
        yield {
            name: json.loads(value) if name in _JSON_COLUMNS else value
            for name, value in zip(names, row, strict=True)
        }


def find(db: Connection, table: Table, record: Json) -> Json | None:
    test = " AND ".join(f"{name} = ?" for name in table.key)
    found = list(select(db, table, test, [record[name] for name in table.key]))
    return found[0] if found else None


def scopes_of(db: Connection, table: Table, record: Json) -> set[str | None]:
    """None stands for a memory or a revision that is not here."""
    names = [name for name in (*table.key, "scope") if name in record]
    row = ", ".join(f"? AS {name}" for name in names)
    sql = f"SELECT {', '.join(table.scopes)} FROM (SELECT {row}) t"
    return set(db.rows(sql, [record[name] for name in names])[0])


def put(db: Database, table: Table, record: Json) -> None:
    row = {
        name: json.dumps(record[name], ensure_ascii=False) if name in _JSON_COLUMNS else record[name]
        for name in table.key + table.others
    }
    _WRITERS[table.name](db, row)


def most_redacted(ours: Any, theirs: Any) -> Any:
    """What never changes stays as it is here, except for the parts that the other copy has redacted."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return {name: most_redacted(value, theirs.get(name)) for name, value in ours.items()}
    if isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        return list(map(most_redacted, ours, theirs))
    if not (isinstance(ours, str) and isinstance(theirs, str) and MARKER in theirs):
        return ours
    first, *middle, last = theirs.split(MARKER)
    place = len(first)
    for part in middle:
        if (place := ours.find(part, place)) < 0:
            return ours
        place += len(part)
    return theirs if ours.startswith(first) and ours[place:].endswith(last) else ours


def _later(*names: str) -> Callable[[Json, Json], Json]:
    def join(ours: Json, theirs: Json) -> Json:
        winner = max(ours, theirs, key=lambda row: [_rank(row[name]) for name in names])
        return ours | {name: winner[name] for name in names}

    return join


def _rank(value: Any) -> Any:
    if isinstance(value, dict):
        return sorted(value.items())
    return (value != "open", value)  # within one second, closing comes after opening


def _earliest(*names: str) -> Callable[[Json, Json], Json]:
    return lambda ours, theirs: (
        ours | {name: min(filter(None, (ours[name], theirs[name])), default=None) for name in names}
    )


JOINS = {
    "tombstone": _earliest("time"),
    "link": _later("updated", "removed"),
    "verdict": _later("time", "verdict", "source"),
    "fact": _earliest("valid_from", "valid_to"),
    "handoff": _earliest("cleared"),
    "priority": _later("updated", "state", "position", "scope"),
}
