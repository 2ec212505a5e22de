"""The numbered migrations. A released step never changes: add another.

The tables use only what SQLite has built in, so any `sqlite3` shell can read and check the file.
"""

from __future__ import annotations

import os
from contextlib import closing

from memlib.base.errors import StorageError
from memlib.store.connection import Connection

APPLICATION_ID = 0x6D656D31  # "mem1"
MIGRATIONS = ["0001.sql", "0002.sql"]


def script(step: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "migrations", step), encoding="utf-8") as file:
        return file.read()


def schema_version(db: Connection) -> int:
    """The file's format version; 0 for a new file. Refuses one that this release must not touch."""
    version, application, tables = db.rows(
        "SELECT (SELECT * FROM pragma_user_version), (SELECT * FROM pragma_application_id),"
        " EXISTS (SELECT 1 FROM sqlite_schema)"
    )[0]
    if version > len(MIGRATIONS):
        raise StorageError(
            f"{db.name} was written by a newer mem (format {version}; this one reads up to {len(MIGRATIONS)})",
            "Upgrade mem. The file was left as it is.",
            code="newer_schema",
        )
    if tables and application != APPLICATION_ID:
        raise StorageError(
            f"{db.name} is another program's database",
            "Name another file. If it is mem's, reloaded from a dump, reload all of it with no table changed,"
            " or upgrade mem.",
            code="foreign_database",
        )
    return int(version)


def migrate(db: Connection) -> None:
    done = schema_version(db)
    for number, step in enumerate(MIGRATIONS[done:], done + 1):
        with Connection.write(db):  # the plain transaction: a store's follow-ups need all of its tables
            if schema_version(db) < number:  # another process may have been first
                db.run(script(step))
                _mark(db, number)


def reclaim(db: Connection) -> bool:
    """Mark a database that has a release's very tables as ours again: sqlite3's `.dump` leaves the marks out."""
    if db.value("PRAGMA application_id") or not (found := _layout(db)):
        return False
    with closing(Connection(":memory:")) as model:
        for number, step in enumerate(MIGRATIONS, 1):
            model.run(script(step))
            if _layout(model) == found:
                with Connection.write(db):
                    if not db.value("PRAGMA application_id"):  # another process may have been first
                        _mark(db, number)
                return True
    return False


def _mark(db: Connection, version: int) -> None:
    db.run(f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {version}")


def _layout(db: Connection) -> set[tuple[str, str | None]]:
    """The name of each table, index, view and trigger, with the columns of the plain tables."""
    return set(
        db.rows(
            "SELECT s.name, c.name FROM sqlite_schema s"
            " LEFT JOIN pragma_table_xinfo(iif(s.type = 'table' AND s.rootpage, s.name, '')) c"
            " WHERE s.name NOT GLOB 'sqlite_*'"
        )
    )
