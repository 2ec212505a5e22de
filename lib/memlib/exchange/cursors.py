"""Telling what changed since an export.

Times cannot tell, since a merge brings in rows that are old. Memories and turns are numbered as they change.
The small tables are summed up in parts, and a part whose sum differs is sent again whole.
"""

from __future__ import annotations

import zlib
from typing import Any

from memlib.base.errors import InvalidInputError
from memlib.base.hashing import blake2b
from memlib.base.record import Json
from memlib.exchange.rows import FEEDBACK, TABLES, Table, quoted
from memlib.store.database import Database

Cursor = Json
PARTS = 64
SESSIONS = Table("sessions", ("key",), ("scope", "state", "title", "branch"), ("t.scope",))


def _part(*key: Any) -> int:
    return zlib.crc32(key[0].encode()) % PARTS


def _sums(db: Database, table: Table) -> dict[str, int]:
    sums: dict[str, int] = {}
    columns = ", ".join([quoted(table.key + table.others), *table.scopes])
    for row in db.stream(f"SELECT {columns} FROM {table.name} t"):
        part, digest = str(_part(row[0])), blake2b(repr(row).encode(), digest_size=6).digest()
        sums[part] = sums.get(part, 0) ^ int.from_bytes(digest)
    return sums


def cursor(db: Database) -> Cursor:
    """Take it before an export, and give it to a later one as `since`."""
    turn, turn_id = (db.rows("SELECT n, id FROM turns ORDER BY n DESC LIMIT 1") or [(0, "")])[0]
    return {
        "store": db.store_id,
        "sequence": db.value("SELECT value FROM meta WHERE key = 'sequence'"),
        "turn": turn,
        "turn_id": turn_id,
        "sums": {table.name: _sums(db, table) for table in (*TABLES.values(), FEEDBACK, SESSIONS)},
    }


class Changes:
    """With no cursor, or another store's, everything has changed."""

    def __init__(self, db: Database, since: Cursor | None) -> None:
        self._db = db
        self._sums: Json | None = None
        self.sequence = self.turn = 0
        if since and since.get("store") == db.store_id:
            shape = {"sequence": int, "turn": int, "turn_id": str, "sums": dict}
            if not all(isinstance(since.get(name), kind) for name, kind in shape.items()):
                raise InvalidInputError("the cursor is damaged", "Export without one.")
            self.sequence, self._sums = since["sequence"], since["sums"]
            # After a purge, the numbers of the last turns are used again.
            if db.value("SELECT id FROM turns WHERE n = ?", (since["turn"],)) == since["turn_id"]:
                self.turn = since["turn"]

    def test(self, table: Table) -> str:
        """SQL that is true of each row `t` that may have changed."""
        if self._sums is None or not isinstance(before := self._sums.get(table.name), dict):
            return "1"
        parts = [part for part, total in _sums(self._db, table).items() if before.get(part) != total]
        if not self._db.value("SELECT 1 FROM pragma_function_list WHERE name = 'part_of'"):
            self._db.raw.create_scalar_function("part_of", _part, 1)
        return f"part_of(t.{table.key[0]}) IN ({', '.join(parts)})"
