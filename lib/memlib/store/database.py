"""The user's database, which is created by the first write and brought up to date when opened."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import product
from typing import Any, Protocol

from memlib.base.errors import InvalidInputError, MemError, StorageError
from memlib.store import schema
from memlib.store.connection import Connection
from memlib.store.schema import schema_version
from memlib.store.spares import Handle, inode_of

# A change to any of these is news for the server. New turns change their session's row.
SYNCED_TABLES = (
    "revisions tombstones links verdicts feedback facts handoffs priorities sessions redactions".split()
)


def take_sequence(db: Connection, count: int = 1) -> int:
    """The first of `count` unused change numbers. They follow the clock, so a restore reuses none."""
    last = db.value(
        "UPDATE meta SET value = max(value, ?) + ? WHERE key = 'sequence' RETURNING value",
        (time.time_ns() // 1000, count),
    )
    return int(last) - count + 1


class FollowUp(Protocol):
    """Who does what must follow a write. Writers never ask for it: `Database.write` does."""

    @property
    def syncs(self) -> bool: ...
    def request_sync(self) -> None: ...
    def wake_worker(self) -> None: ...


class Database(Connection):
    # While it is open, its latest writes are in the log beside it, and people move and copy the file alone.
    # So it stays open only from one of a working agent's calls to the next.
    spare_seconds = 10.0

    def __init__(self, path: str, warn: Callable[[str], None], follow_up: FollowUp | None = None) -> None:
        super().__init__(path)
        self._warn = warn
        self._follow_up = follow_up
        self.needs_worker = False  # a job has been queued
        self._worker_held = self._is_receiving = self._is_watching = self._has_news = False
        self._blank: Handle | None = None
        self._mount_checked = False
        self.served = False  # its caller is on another machine, so no repository here may be looked at
        self.migrated_from: int | None = None
        # The workspace whose branch it is read from, and what `memories/viewpoint.py` keeps for that one.
        self.viewer: object = follow_up
        self.viewpoint: object = None
        self._functions: dict[str, Callable[..., Any]] = {}

    @property
    def exists(self) -> bool:
        return self._raw is not None or os.path.exists(self.path)

    @property
    def raw(self) -> Handle:
        if self.exists:
            return super().raw
        if self._blank is None:  # reading creates nothing on disk
            self._blank = Handle(":memory:")
            self._blank.execute("".join(map(schema.script, schema.MIGRATIONS)))
            self._define_all(self._blank)
        return self._blank

    def define(self, name: str, function: Callable[..., Any]) -> None:
        """Give SQL a function, once. It outlasts a reopening."""
        if name not in self._functions:
            self._functions[name] = function
            for raw in filter(None, (self._raw, self._blank)):
                raw.define(name, function)

    def _define_all(self, raw: Handle) -> None:
        for name, function in self._functions.items():
            raw.define(name, function)

    @contextmanager
    def write(self) -> Iterator[None]:
        if self._raw is not None and not self._raw.in_transaction and self._was_replaced():
            self.close()
        if self._raw is None:
            self.create_file()
        if not self._mount_checked:
            self._on_shared_mount(thorough=False)
        if self.raw.in_transaction:
            yield
            return
        self._watch_for_news()
        with super().write():
            schema_version(self)  # a newer release may have migrated it since it was opened
            self._has_news = False
            yield
            if self._follow_up and self._has_news and not self._is_receiving:
                self._follow_up.request_sync()  # in the same transaction, so that no crash comes between
        self._wake_worker()

    def _was_replaced(self) -> bool:
        """A restore moves a damaged file aside, and a save must not follow it there."""
        return inode_of(self.path) not in (self.raw.inode, None)

    @contextmanager
    def holding_worker(self) -> Iterator[None]:
        """Start the worker only afterwards: for a run of writes, or a caller that may do the job itself."""
        was_held, self._worker_held = self._worker_held, True
        try:
            yield
        finally:
            self._worker_held = was_held
            self._wake_worker()

    @contextmanager
    def receiving(self) -> Iterator[None]:
        """What is written meanwhile came from the server, so it calls for no sync."""
        self._is_receiving = True
        try:
            with self.holding_worker():
                yield
        finally:
            self._is_receiving = False

    def _watch_for_news(self) -> None:
        if self._is_watching or not self._follow_up:
            return
        with suppress(InvalidInputError):  # a restore must work while the settings are broken
            if self._follow_up.syncs:
                self.raw.define("note_news", self._note_news)
                for table, change in product(SYNCED_TABLES, ("INSERT", "UPDATE", "DELETE")):
                    self.run(
                        f"CREATE TEMP TRIGGER IF NOT EXISTS news_{table}_{change}"
                        f" AFTER {change} ON main.{table} BEGIN SELECT note_news(); END"
                    )
                self._is_watching = True

    def _note_news(self, *_: object) -> None:
        self._has_news = True

    def _wake_worker(self) -> None:
        if self._follow_up and self.needs_worker and not self._worker_held:
            self.needs_worker = False
            try:
                self._follow_up.wake_worker()
            except (MemError, OSError) as error:
                self._warn(f"saved, but the worker did not start: {error}")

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
        self._is_watching = False
        self._define_all(self.raw)
        version = self._version()
        if version == len(schema.MIGRATIONS):
            return
        if version:
            from memlib.store.backups import make_backup

            make_backup(self, "migration")
            self.migrated_from = version
        else:
            self.choose_journal()
        schema.migrate(self)

    def _version(self) -> int:
        try:
            return schema_version(self)
        except StorageError as error:
            if error.code != "foreign_database":
                raise
        if schema.reclaim(self):
            self.choose_journal()
        return schema_version(self)

    def choose_journal(self) -> None:
        if not self._on_shared_mount(thorough=True):
            self.use_wal()
