"""The numbered migrations. A released step never changes: add another.

The tables use only what SQLite has built in, so any `sqlite3` shell can read and check the file.
"""

from __future__ import annotations

import os

from memlib.base.errors import StorageError
from memlib.store.connection import Connection

APPLICATION_ID = 0x6D656D31  # "mem1"
MIGRATIONS = ["0001.sql"]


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
            f"{db.path} was written by a newer mem (format {version}; this one reads up to {len(MIGRATIONS)})",
            "Upgrade mem. The file was left as it is.",
            code="newer_schema",
        )
    if tables and application != APPLICATION_ID:
        raise StorageError(
            f"{db.path} is another program's database", "Name another file.", code="foreign_database"
        )
    return int(version)
