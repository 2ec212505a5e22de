"""A SQLite connection whose failures are clear errors."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import apsw

from memlib.base import files
from memlib.base.errors import MemError, StorageError, disk_full, read_only
from memlib.store import spares
from memlib.store.spares import Handle

BUSY_TIMEOUT_SECONDS = 60.0  # outlasts a large import or a purge in another process
_LOW_SPACE_BYTES = 1 << 20
Bindings = Sequence[Any] | Mapping[str, Any]


def as_list(values: Iterable[object]) -> str:
    """Any number of values as one binding, for `IN (SELECT value FROM json_each(?))`."""
    return json.dumps(list(values))


def sidecars(path: str) -> list[str]:
    return [path + suffix for suffix in ("-wal", "-shm", "-journal")]


class ConstraintError(StorageError):
    """The fault is in the row, and not in the database or the disk."""


class Connection:
    cure_for_damage = "Run `mem backup restore`, which keeps the damaged file beside the restored one."
    spare_seconds = 300.0  # how long a living process keeps it open after `release`
    _durable = True  # an acknowledged write survives a power cut

    def __init__(self, path: str, patience: float = BUSY_TIMEOUT_SECONDS, *, name: str = "") -> None:
        self.path = path
        self.name = name or path  # for a scratch copy, the file that people know it as
        self.patience = patience
        self._raw: Handle | None = None
        self._has_failed = False

    @property
    def raw(self) -> Handle:
        if self._raw is None:
            with self.translating():
                self._raw = self._open()
                try:
                    self._prepare()
                except BaseException:
                    self.close()
                    raise
        return self._raw

    def _prepare(self) -> None:
        """Runs once on each newly opened connection."""

    @property
    def writable(self) -> bool:
        return os.access(self.path, os.W_OK) and os.access(os.path.dirname(self.path), os.W_OK)

    def _open(self) -> Handle:
        name, flags = self.path, apsw.SQLITE_OPEN_READWRITE
        if name != ":memory:" and not self.writable:
            flags = apsw.SQLITE_OPEN_READONLY
            if not os.path.exists(name + "-wal"):
                # Nobody is writing, and this process cannot make the files that a WAL reader needs.
                return self._open_immutable()
        elif spare := spares.take(name):
            return self._configured(spare)
        return self._configured(Handle(name, flags))

    def _open_immutable(self) -> Handle:
        escaped = self.path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
        flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
        return self._configured(Handle(f"file:{escaped}?immutable=1", flags))

    def _set_up(self, raw: Handle) -> None:
        raw.set_busy_timeout(int(self.patience * 1000))
        if raw.is_durable != self._durable:
            self._configure(raw)
            raw.is_durable = self._durable

    def _configure(self, raw: apsw.Connection) -> None:
        raw.execute(
            "PRAGMA foreign_keys = ON;"
            f"PRAGMA synchronous = {'FULL' if self._durable else 'NORMAL'};"
            f"PRAGMA fullfsync = {self._durable};"  # on macOS, a plain fsync stops at the drive's cache
            "PRAGMA checkpoint_fullfsync = ON;"
            "PRAGMA temp_store = MEMORY;"  # no private text in the system's temporary folder
        )

    def _configured(self, raw: Handle) -> Handle:
        try:
            self._set_up(raw)
        except (apsw.CantOpenError, apsw.ReadOnlyError, apsw.IOError):
            # A full disk, or a sandbox that access() cannot see. Reading is still safe if no WAL holds data.
            was_fallback = raw.readonly("main")
            raw.close()
            if was_fallback or (os.path.exists(self.path + "-wal") and os.path.getsize(self.path + "-wal")):
                raise
            return self._open_immutable()
        return raw

    def create_file(self) -> None:
        """Make an empty private file if there is none. SQLite would make one that others can read."""
        if not os.path.exists(self.path):
            # Closing any descriptor of a file drops the process's SQLite locks on it, so link it in.
            scratch = f"{self.path}.{os.urandom(4).hex()}.partial"
            os.close(files.open_private(scratch))
            try:
                with suppress(FileExistsError):
                    os.link(scratch, os.path.realpath(self.path))
            except OSError:  # a file system without hard links
                os.close(files.open_private(self.path))
            finally:
                files.remove(scratch)

    def use_wal(self) -> None:
        deadline = time.monotonic() + self.patience
        with self.translating():
            while True:
                try:
                    self.raw.pragma("journal_mode", "wal")
                    return
                except apsw.BusyError:  # the busy timeout does not cover this switch
                    if time.monotonic() > deadline:
                        raise
                    time.sleep(0.01)

    def be_brief(self, seconds: float) -> None:
        """For bookkeeping: wait only this long for a lock, and do not wait for the disk."""
        self.patience, self._durable = seconds, False
        if self._raw is not None:
            self._set_up(self._raw)

    @contextmanager
    def briefly(self, seconds: float) -> Iterator[None]:
        usual = self.patience, self._durable
        self.be_brief(seconds)
        try:
            yield
        finally:
            self.patience, self._durable = usual
            if self._raw is not None:
                self._set_up(self._raw)

    def close(self) -> None:
        if self._raw is not None:
            self._raw.close()
            self._raw = None

    def release(self) -> None:
        """Close it, or leave it to its file's next user in a process that keeps `spares`."""
        raw = self._raw
        is_sound = raw and not (self._has_failed or raw.txn_state() or raw.readonly("main"))
        if raw and is_sound and spares.put_by(self.path, raw, self.spare_seconds):
            self._raw = None
        self.close()

    def rows(self, sql: str, bindings: Bindings = ()) -> list[Any]:
        try:
            return self.raw.execute(sql, bindings).fetchall()
        except apsw.Error as error:
            raise self._explained(error) from error

    def stream(self, sql: str, bindings: Bindings = ()) -> Iterator[Any]:
        with self.translating():
            yield from self.raw.execute(sql, bindings)

    def column(self, sql: str, bindings: Bindings = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, bindings)]

    def value(self, sql: str, bindings: Bindings = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, bindings)
        return rows[0][0] if rows else None

    def run(self, sql: str, bindings: Bindings = ()) -> int:
        """Execute, and return how many rows changed."""
        self.rows(sql, bindings)
        return self.raw.changes()

    def run_many(self, sql: str, rows: Iterable[Bindings]) -> None:
        with self.translating():
            self.raw.executemany(sql, rows).fetchall()

    @contextmanager
    def write(self) -> Iterator[None]:
        """One write transaction. It takes the lock first, so it never fails halfway on another writer."""
        if self.raw.in_transaction:
            yield
            return
        if self.raw.readonly("main"):
            self.close()  # the next attempt may find the cause gone
            raise self._refused_write()
        self.run("BEGIN IMMEDIATE")
        try:
            yield
            self.run("COMMIT")
        finally:
            if self.raw.in_transaction:
                self.run("ROLLBACK")

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """A part of a transaction, which is undone alone if it fails."""
        with self.translating(), self.raw:
            yield

    def compact_index(self, index: str) -> None:
        """Merge a full-text index into one run. That speeds it up, and drops the words that deletes only masked."""
        self.run(f"INSERT INTO {index} ({index}) VALUES ('optimize')")

    def scrub(self) -> bool:
        """Rewrite the file so that nothing deleted lingers in it. False if a reader kept old pages alive."""
        self.run("VACUUM")
        return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def translating(self) -> Iterator[None]:
        try:
            yield
        except apsw.Error as error:
            raise self._explained(error) from error

    def damaged(self, detail: object) -> StorageError:
        return StorageError(f"{self.name} is damaged ({detail})", self.cure_for_damage, code="damaged")

    def _out_of_space(self) -> bool:
        with suppress(OSError):
            disk = os.statvfs(os.path.dirname(self.path))
            return disk.f_bavail * disk.f_frsize < _LOW_SPACE_BYTES
        return False

    def _refused_write(self) -> StorageError:
        return disk_full(self.path) if self.writable and self._out_of_space() else read_only(self.path)

    def _explained(self, error: apsw.Error) -> MemError:
        self._has_failed = True
        if isinstance(error, (apsw.CorruptError, apsw.NotADBError)):
            return self.damaged(error)
        if isinstance(error, (apsw.BusyError, apsw.LockedError, apsw.ProtocolError)):
            return StorageError(f"another process is holding {self.path}", "Try again shortly.", code="busy")
        if isinstance(error, apsw.FullError) or (isinstance(error, apsw.IOError) and self._out_of_space()):
            return disk_full(self.path)
        if isinstance(error, apsw.ConstraintError):
            return ConstraintError(f"{self.path}: {error}", "Run `mem doctor`.")
        if os.path.isdir(self.path):
            return StorageError(f"{self.path} is a folder", "Name a database file, such as mem.db in it.")
        if isinstance(error, (apsw.ReadOnlyError, apsw.CantOpenError, apsw.PermissionsError)):
            return self._refused_write()
        if isinstance(error, apsw.IOError):
            return StorageError(
                f"the disk refused to read or write {self.path}", "Check its free space and quota."
            )
        return StorageError(f"{self.path}: {error}", "Run `mem doctor`.")
