"""Verified copies of the database, their rotation, and restoring one."""

from __future__ import annotations

import os
import re
import time
from contextlib import AbstractContextManager, closing

from memlib.base import files, times
from memlib.base.errors import NotFoundError, StorageError
from memlib.base.record import Record
from memlib.store.connection import Connection, sidecars
from memlib.store.database import Database, schema_version

_UNUSABLE = ("damaged", "newer_schema")
KEEP_AUTOMATIC = 5  # of those made before a migration, merge or restore; `manual` ones are never removed


class Backup(Record):
    path: str
    time: str
    reason: str  # daily, manual, migration, consolidation or restore
    size: int


class Restored(Record):
    path: str  # the backup that is now the database
    previous: str | None  # where what it replaced is kept


def _prefix(db_path: str) -> str:
    folder, name = os.path.split(db_path)
    return os.path.join(folder, "backups", name.removesuffix(".db") + "-")


def list_backups(db_path: str) -> list[Backup]:
    """Newest first."""
    prefix = _prefix(db_path)
    pattern = re.compile(re.escape(prefix) + r"(\d{4}-\d\d-\d\dT\d\d)(\d\d)(\d\d)\.\d+Z-([a-z]+)\.db")
    return [
        Backup(path=path, time=f"{name[1]}:{name[2]}:{name[3]}Z", reason=name[4], size=os.path.getsize(path))
        for path in reversed(files.listing(os.path.dirname(prefix)))
        if (name := pattern.fullmatch(path))
    ]


def set_aside_files(db_path: str) -> list[str]:
    """The damaged or too new databases that a restore has moved away."""
    asides = tuple(f"{db_path}.{reason}-" for reason in _UNUSABLE)
    return [path for path in files.listing(os.path.dirname(db_path)) if path.startswith(asides)]


def _stamp() -> str:
    seconds, microseconds = divmod(time.time_ns() // 1000, 1_000_000)
    return times.iso(seconds).replace(":", "").replace("Z", f".{microseconds:06}Z")


def verify(db: Connection) -> None:
    if (verdict := db.value("PRAGMA integrity_check(1)")) != "ok":
        raise db.damaged(" ".join(verdict.split()))


def backup_lock(db_path: str) -> AbstractContextManager[bool]:
    return files.lock(_prefix(db_path) + "backup.lock")


def make_backup(db: Connection, reason: str, keep: int = KEEP_AUTOMATIC) -> Backup:
    """Copy the database and check the copy. Only then are older backups for the same reason removed."""
    prefix = _prefix(db.path)
    with backup_lock(db.path):
        in_folder = files.listing(os.path.dirname(prefix))
        files.remove(*(path for path in in_folder if path.startswith(prefix) and ".partial" in path))
        with files.replacing(f"{prefix}{_stamp()}-{reason}.db") as scratch:
            db.run("VACUUM INTO ?", (scratch,))
            with closing(Connection(scratch)) as copy:
                verify(copy)
        same_reason = [backup for backup in list_backups(db.path) if backup.reason == reason]
        if reason != "manual":
            files.remove(*(backup.path for backup in same_reason[keep:]))
    return same_reason[0]


def daily_backup_due(db_path: str) -> bool:
    today = times.now()[:10]
    return not any(backup.reason == "daily" and backup.time >= today for backup in list_backups(db_path))


def _choose(db_path: str, name: str | None) -> str:
    backups = list_backups(db_path)
    if name is None:
        # Restoring twice must not undo the first restore.
        if newest := next((backup for backup in backups if backup.reason != "restore"), None):
            return newest.path
        raise NotFoundError(f"there is no backup of {db_path}", "To start afresh, move that file away.")
    for path in (os.path.abspath(name), os.path.join(os.path.dirname(_prefix(db_path)), name)):
        if os.path.isfile(path):
            return path
    raise NotFoundError(f"there is no backup {name}", "`mem backup list` shows them.")


def restore_backup(db: Database, name: str | None) -> Restored:
    """Replace the database's content with a backup's; by default the newest."""
    with closing(Connection(_choose(db.path, name))) as source:
        source.cure_for_damage = "Name another backup; `mem backup list` shows them."
        if not schema_version(source):
            raise source.damaged("it is empty")
        verify(source)
        previous = _keep_current(db)
        db.close()
        # SQLite's backup interface takes the locks, so sessions that have the file open see the change.
        with closing(Connection(db.path)) as target, target.translating():
            target.create_file()
            with target.raw.backup("main", source.raw, "main") as transfer:
                transfer.step()
    db.choose_journal()
    return Restored(path=source.path, previous=previous)


def _keep_current(db: Database) -> str | None:
    if not db.exists:
        return None
    try:
        verify(db)
        return make_backup(db, "restore").path
    except StorageError as error:
        if error.code not in _UNUSABLE:
            raise
        db.close()
        aside = f"{db.path}.{error.code}-{_stamp()}"
    with files.writing(db.path):
        for old, new in zip([*sidecars(db.path), db.path], [*sidecars(aside), aside], strict=True):
            if os.path.exists(old):
                os.rename(old, new)
    return aside
