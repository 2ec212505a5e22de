"""Verified copies of the database, and their rotation."""

from __future__ import annotations

import os
import re
import time
from contextlib import AbstractContextManager, closing

from memlib.base import files, times
from memlib.base.record import Record
from memlib.store.connection import Connection

KEEP_AUTOMATIC = 5  # of those made before a migration, merge or restore; `manual` ones are never removed


class Backup(Record):
    path: str
    time: str
    reason: str  # daily, manual, migration, consolidation or restore
    size: int


def backup_folder(db_path: str) -> str:
    return os.path.join(os.path.dirname(db_path), "backups")


def _prefix(db_path: str) -> str:
    return os.path.join(backup_folder(db_path), os.path.basename(db_path).removesuffix(".db") + "-")


def list_backups(db_path: str) -> list[Backup]:
    """Newest first."""
    prefix = _prefix(db_path)
    pattern = re.compile(re.escape(prefix) + r"(\d{4}-\d\d-\d\dT\d\d)(\d\d)(\d\d)\.\d+Z-([a-z]+)\.db")
    return [
        Backup(path=path, time=f"{name[1]}:{name[2]}:{name[3]}Z", reason=name[4], size=os.path.getsize(path))
        for path in reversed(files.listing(os.path.dirname(prefix)))
        if (name := pattern.fullmatch(path))
    ]


def stamp() -> str:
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
        with files.replacing(f"{prefix}{stamp()}-{reason}.db") as scratch:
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
