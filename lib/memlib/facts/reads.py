"""What holds at a time, and what has held."""

from __future__ import annotations

from collections.abc import Sequence

from memlib.base import times
from memlib.base.record import Json
from memlib.base.text import choice, storable
from memlib.facts import table
from memlib.facts.model import DIRECTIONS, REMOVED, Fact
from memlib.memories.filters import Filters, placeholders
from memlib.search.corpus import Corpus
from memlib.store.connection import Connection

# Two machines, or two scopes that were merged, may each have recorded one fact. The older stands for both.
_HOLDS = """
    t.valid_from <= :at AND (t.valid_to IS NULL OR t.valid_to > :at) AND NOT EXISTS (
        SELECT 1 FROM facts twin INDEXED BY facts_by_subject
        WHERE (twin.subject_key, twin.predicate_key, twin.object_key, twin.scope)
            = (t.subject_key, t.predicate_key, t.object_key, t.scope)
        AND (twin.valid_from, twin.id) < (t.valid_from, t.id) AND (twin.valid_to IS NULL OR twin.valid_to > :at))
"""
_NAMED = {"out": "subject_key = :name", "in": "object_key = :name"}
_SPELLINGS = {"outgoing": "out", "incoming": "in"}


def _about(
    scopes: Sequence[str], name: str | None, predicate: str | None, direction: str
) -> tuple[str, Json]:
    direction = choice(_SPELLINGS.get(direction.strip().lower(), direction), DIRECTIONS, "direction")
    bindings: Json = {"removed": REMOVED}
    tests = [f"scope IN {placeholders('scope', scopes, bindings)}", "valid_to IS NOT :removed"]
    if name:
        bindings["name"] = table.name_key(storable(name))
        tests.append(_NAMED.get(direction) or f"({' OR '.join(_NAMED.values())})")
    if predicate:
        bindings["predicate"] = table.predicate_key(storable(predicate))
        tests.append("predicate_key = :predicate")
    return " AND ".join(tests), bindings


def holding(
    db: Connection, scopes: Sequence[str], name: str | None, predicate: str | None, direction: str, at: str
) -> list[Fact]:
    test, bindings = _about(scopes, name, predicate, direction)
    clauses = f"WHERE {test} AND {_HOLDS} ORDER BY subject_key, predicate_key, object_key, scope"
    return list(table.select(db, clauses, bindings | {"at": at}).values())


def count_holding(db: Connection, scopes: Sequence[str]) -> int:
    test, bindings = _about(scopes, None, None, "both")
    sql = f"SELECT count(*) FROM facts t WHERE {test} AND {_HOLDS}"
    return int(db.value(sql, bindings | {"at": times.now()}) or 0)


def timeline(
    db: Connection, scopes: Sequence[str], name: str | None, predicate: str | None, limit: int | None
) -> list[Fact]:
    """The last `limit` to begin, oldest first."""
    test, bindings = _about(scopes, name, predicate, "both")
    clauses = f"WHERE {test} ORDER BY valid_from DESC, valid_to DESC NULLS FIRST, n DESC LIMIT :limit"
    found = table.select(db, clauses, bindings | {"limit": -1 if limit is None else limit})
    return list(reversed(found.values()))


def values_of(
    db: Connection, scopes: Sequence[str], subject: str, predicate: str, value: str | None = None
) -> list[Fact]:
    """Past, present and future, oldest first."""
    test, bindings = _about(scopes, subject, predicate, "out")
    if value:
        test, bindings["value"] = f"{test} AND object_key = :value", table.name_key(storable(value))
    return list(table.select(db, f"WHERE {test} ORDER BY valid_from, id", bindings).values())


def with_id(db: Connection, name: str) -> Fact | None:
    found = table.select(db, "WHERE id = :id", {"id": storable(name).strip().strip("[]#`").lower()})
    return next(iter(found.values()), None)


def current_corpus(db: Connection, filters: Filters) -> Corpus:
    bindings: Json = {"at": times.now(), "since": filters.since, "until": filters.until}
    tests = [f"t.scope IN {placeholders('scope', filters.scopes, bindings)}", _HOLDS]
    if filters.since:
        tests.append("t.created >= :since")
    if filters.until:
        tests.append("t.created <= :until")
    return Corpus(
        db, "facts", " AND ".join(tests), bindings, list(map(table.FEED.collection, filters.scopes))
    )
