"""The user's database, which is created by the first write and brought up to date when opened."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import apsw

from memlib.base.errors import StorageError
from memlib.store import schema
from memlib.store.connection import Connection


def schema_version(db: Connection) -> int:
    """The file's format version; 0 for a new file. Refuses one that this release must not touch."""
    version, application, tables = db.rows(
        "SELECT (SELECT * FROM pragma_user_version), (SELECT * FROM pragma_application_id),"
        " EXISTS (SELECT 1 FROM sqlite_schema)"
    )[0]
    if version > len(schema.MIGRATIONS):
        raise StorageError(
            f"{db.path} was written by a newer mem (format {version}; this one reads up to {len(schema.MIGRATIONS)})",
            "Upgrade mem. The file was left as it is.",
            code="newer_schema",
        )
    if tables and application != schema.APPLICATION_ID:
        raise StorageError(
            f"{db.path} is another program's database", "Name another file.", code="foreign_database"
        )
    return int(version)


def take_sequence(db: Connection, count: int = 1) -> int:
    """The first of `count` unused change numbers. They follow the clock, so a restore reuses none."""
    last = db.value(
        "UPDATE meta SET value = max(value, ?) + ? WHERE key = 'sequence' RETURNING value",
        (time.time_ns() // 1000, count),
    )
    return int(last) - count + 1


class Database(Connection):
    def __init__(self, path: str, warn: Callable[[str], None]) -> None:
        super().__init__(path)
        self._warn = warn
        self._blank: apsw.Connection | None = None
        self._mount_checked = False
        self.served = False  # its caller is on another machine, so no repository here may be looked at
        self.migrated_from: int | None = None

    @property
    def exists(self) -> bool:
        return self._raw is not None or os.path.exists(self.path)

    @property
    def raw(self) -> apsw.Connection:
        if self.exists:
            return super().raw
        if self._blank is None:  # reading creates nothing on disk
            self._blank = apsw.Connection(":memory:")
            self._blank.execute("".join(map(schema.script, schema.MIGRATIONS)))
        return self._blank

    @contextmanager
    def write(self) -> Iterator[None]:
        if self._raw is None:
            self.create_file()
        if not self._mount_checked:
            self._on_shared_mount(thorough=False)
        outermost = not self.raw.in_transaction
        with super().write():
            if outermost:
                schema_version(self)  # a newer release may have migrated it since it was opened
            yield

    @property
    def store_id(self) -> str:
        return str(self.value("SELECT value FROM meta WHERE key = 'store_id'"))

    def stale_indexes(self) -> list[str]:
        """The full-text indexes that disagree with their tables."""
        stale = []
        for index in self.column("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB '*_fts'"):
            try:
                self.run(f"INSERT INTO {index} ({index}, rank) VALUES ('integrity-check', 1)")
            except StorageError as error:
                if error.code != "damaged":
                    raise
                stale.append(index)
        return stale

    def _on_shared_mount(self, *, thorough: bool) -> bool:
        from memlib.store.mounts import CURE, shared_mount_warning

        self._mount_checked = True
        if warning := shared_mount_warning(self.path, thorough=thorough):
            self._warn(f"{warning}. {CURE}")
        return bool(warning)

    def _prepare(self) -> None:
        version = schema_version(self)
        if version == len(schema.MIGRATIONS):
            return
        if version:
            from memlib.store.backups import make_backup

            make_backup(self, "migration")
            self.migrated_from = version
        else:
            self.choose_journal()
        for number, step in enumerate(schema.MIGRATIONS[version:], version + 1):
            with super().write():
                if schema_version(self) < number:  # another process may have been first
                    self.run(schema.script(step))
                    self.run(
                        f"PRAGMA application_id = {schema.APPLICATION_ID}; PRAGMA user_version = {number}"
                    )

    def choose_journal(self) -> None:
        if not self._on_shared_mount(thorough=True):
            self.use_wal()
