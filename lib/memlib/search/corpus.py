"""What a table must offer to be searched."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from memlib.store.connection import Connection, as_list


class Corpus(NamedTuple):
    """The rows of `table` that pass `condition`.

    The table has the columns `n` (its row id), `text` and `text_key`, and an FTS5 index named `<table>_fts`.
    """

    db: Connection
    table: str
    condition: str  # SQL over `t`, with named bindings
    bindings: dict[str, Any]
    collections: list[str]  # where its vectors are
    text_columns: tuple[str, ...] = ("text",)  # what a substring or a pattern is looked for in
    span: tuple[int, int] = (0, 1 << 62)  # no row outside it passes, so the index need not visit them
    key_columns: tuple[str, ...] = ("text_key",)  # under which a row's vectors are kept

    @property
    def fts(self) -> str:
        return f"{self.table}_fts"

    def select(self, columns: str, test: str, tail: str = "", **bindings: Any) -> Iterator[Any]:
        """Rows that pass `test` as well, newest first."""
        sql = f"SELECT {columns} FROM {self.table} t NOT INDEXED WHERE ({test}) AND {self.condition} ORDER BY n DESC"
        return self.db.stream(f"{sql} {tail}", self.bindings | bindings)

    def has_rows(self) -> bool:
        return bool(list(self.select("n", "1", "LIMIT 1")))

    def look_up(self, columns: str, column: str, values: list[int], **bindings: Any) -> list[Any]:
        """Rows whose `column` is one of `values`."""
        return self.db.rows(
            f"SELECT {columns} FROM json_each(:values) j CROSS JOIN {self.table} t ON t.{column} = j.value"
            f" WHERE {self.condition}",
            self.bindings | bindings | {"values": as_list(values)},
        )
