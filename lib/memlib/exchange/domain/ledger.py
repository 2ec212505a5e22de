"""Which memory each rule became, and how the rule stood when it was last read."""

from __future__ import annotations

from typing import NamedTuple

from memlib.exchange.domain.model import DomainRule
from memlib.store.connection import Connection, as_list


class Entry(NamedTuple):
    memory: str
    key: int
    place: int
    digest: int
    version: int | None
    uri: str
    retired_from: str | None = None


_COLUMNS = ", ".join(Entry._fields)


def entries(db: Connection, scope: str, origin: str) -> dict[int, Entry]:
    sql = (
        f"SELECT {_COLUMNS} FROM domain_rules WHERE origin = ?1"
        " AND scope IN (SELECT id FROM scopes WHERE ?2 IN (id, merged_into))"
    )
    return {entry.key: entry for entry in map(Entry._make, db.rows(sql, (origin, scope)))}


def record(db: Connection, scope: str, origin: str, entry: Entry) -> None:
    db.run(
        f"REPLACE INTO domain_rules (scope, origin, {_COLUMNS}) VALUES (?, ?{', ?' * len(entry)})",
        (scope, origin, *entry),
    )


def has(db: Connection, memory_id: str) -> bool:
    return bool(db.value("SELECT 1 FROM domain_rules WHERE memory = ?", (memory_id,)))


def state_of(db: Connection, memory_id: str) -> str | None:
    """None if the memory was purged."""
    state: str | None = db.value("SELECT state FROM memories WHERE id = ?", (memory_id,))
    return state


def rules_in(db: Connection, scopes: list[str]) -> list[DomainRule]:
    sql = (
        "SELECT m.id, m.state, m.text, d.origin, d.uri FROM domain_rules d JOIN memories m ON m.id = d.memory"
        " WHERE d.retired_from IS NULL AND m.scope IN (SELECT value FROM json_each(?)) ORDER BY d.origin, d.uri"
    )
    return [
        DomainRule(id=memory_id, state=state, text=text, origin=origin, uri=uri)
        for memory_id, state, text, origin, uri in db.rows(sql, (as_list(scopes),))
    ]
