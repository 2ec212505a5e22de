"""Reading another tool's SQLite file. Even a read-only connection writes beside a WAL, so a copy is opened."""

from __future__ import annotations

import math
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import apsw

from memlib.base.errors import ConflictError, InvalidInputError, NotFoundError

_PARTS = ("", "-wal", "-journal")
_ATTEMPTS = 5
Row = dict[str, str]


class Tables:
    def __init__(self, connection: apsw.Connection) -> None:
        self._connection = connection
        sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL%'"
        self.names = {name for (name,) in connection.execute(sql)}

    def rows(self, table: str, columns: str) -> Iterator[Row]:
        """All as text. Older files lack tables and columns, which read as empty, as NULL does."""
        if table not in self.names:
            return
        present = {name for (name,) in self._run("SELECT name FROM pragma_table_info(?)", table)}
        names = columns.split()
        # As bytes, so that bad UTF-8 does not raise.
        picked = ", ".join(f'CAST("{name}" AS BLOB)' if name in present else "NULL" for name in names)
        for values in self._run(f"SELECT {picked} FROM {table}"):
            yield dict(zip(names, ((value or b"").decode(errors="replace") for value in values), strict=True))

    def _run(self, sql: str, *bindings: str) -> Iterator[Any]:
        return self._connection.execute(sql, bindings)


def number(value: str) -> float:
    try:
        if math.isfinite(found := float(value or 0)):
            return found
    except ValueError:
        pass
    raise InvalidInputError(f"{value[:40]!r} is not a number")


def _versions(path: str) -> dict[str, tuple[int, int]]:
    found = {part: os.stat(path + part) for part in _PARTS if os.path.isfile(path + part)}
    return {part: (status.st_size, status.st_mtime_ns) for part, status in found.items()}


def _copy(path: str, folder: str) -> str:
    for attempt in range(_ATTEMPTS):
        copy = os.path.join(folder, f"{attempt}.db")
        try:
            before = _versions(path)
            for part in before:
                shutil.copyfile(path + part, copy + part)
            if _versions(path) == before:
                return copy
        except FileNotFoundError:  # the tool has just closed it, which removes the WAL
            continue
    raise ConflictError(f"{path} keeps changing", "Stop the tool that is writing to it, and try again.")


@contextmanager
def opened(path: str) -> Iterator[Tables]:
    if not os.path.isfile(path):
        raise NotFoundError(f"there is no database {path}", "Give its path after the tool's name.")
    try:
        with (
            tempfile.TemporaryDirectory(prefix="mem-import-") as folder,
            closing(apsw.Connection(_copy(os.path.realpath(path), folder))) as connection,
        ):
            yield Tables(connection)
    except (apsw.Error, OSError) as error:
        raise InvalidInputError(f"cannot read {path} as a SQLite database: {error}") from None
