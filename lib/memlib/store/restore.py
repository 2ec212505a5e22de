"""Putting a backup in the database's place."""

from __future__ import annotations

import os
from contextlib import closing, suppress

from memlib.base import files
from memlib.base.errors import NotFoundError, StorageError
from memlib.base.record import Record
from memlib.store import backups, schema
from memlib.store.connection import Connection, sidecars
from memlib.store.database import Database

_UNUSABLE = ("damaged", "newer_schema")


class Restored(Record):
    path: str  # the backup that is now the database
    previous: str | None  # where what it replaced is kept


def set_aside_files(db_path: str) -> list[str]:
    """The damaged or too new databases that a restore has moved away."""
    asides = tuple(f"{db_path}.{reason}-" for reason in _UNUSABLE)
    return [path for path in files.listing(os.path.dirname(db_path)) if path.startswith(asides)]


def _choose(db_path: str, name: str | None) -> str:
    made = backups.list_backups(db_path)
    if name is None:
        # Restoring twice must not undo the first restore.
        if newest := next((backup for backup in made if backup.reason != "restore"), None):
            return newest.path
        raise NotFoundError(f"there is no backup of {db_path}", "To start afresh, move that file away.")
    for path in (os.path.abspath(name), os.path.join(backups.backup_folder(db_path), name)):
        if os.path.isfile(path):
            return path
    raise NotFoundError(f"there is no backup {name}", "`mem backup list` shows them.")


def restore_backup(db: Database, name: str | None) -> Restored:
    """Replace the database's content with a backup's; by default the newest.

    Another process's write lands either in what is kept of the old content, or on top of the new.
    """
    path = _choose(db.path, name)
    fault = _fault_of(db)
    with backups.backup_lock(db.path), backups.opened(db.path, path) as source:
        schema.reclaim(source)
        if not schema.schema_version(source):
            raise source.damaged("it is empty")
        backups.verify(source)
        schema.migrate(source)  # sessions that have the database open expect today's tables
        aside = _set_aside(db, fault) if fault else None
        kept = None if _fills_gap(db, source) else _replace(db, source)
    db.choose_journal()
    return Restored(path=path, previous=aside or kept)


def _fault_of(db: Database) -> str | None:
    try:
        if db.exists:
            backups.verify(db)
    except StorageError as error:
        if error.code not in _UNUSABLE:
            raise
        return error.code
    return None


def _set_aside(db: Database, fault: str) -> str:
    db.close()
    aside = f"{db.path}.{fault}-{backups.stamp()}"
    with files.writing(db.path):
        for old, new in zip([*sidecars(db.path), db.path], [*sidecars(aside), aside], strict=True):
            if os.path.exists(old):
                os.rename(old, new)
    return aside


def _fills_gap(db: Database, source: Connection) -> bool:
    """Put `source` in place whole, if no database is there. A link never replaces one that a save has just made."""
    if db.exists:
        return False
    source.close()
    files.remove(*sidecars(db.path))  # a log that outlived its database would be played into this one
    with suppress(OSError):
        with open(source.path, "rb") as file:
            os.fsync(file.fileno())
        os.link(source.path, os.path.realpath(db.path))
        return True
    db.create_file()
    return False


def _replace(db: Database, source: Connection) -> str:
    """Keep the old content and put in the new, under one hold of the write lock. Returns where it is kept."""
    has_log = db.value("PRAGMA journal_mode") == "wal"
    with closing(Connection(db.path)) as target, target.translating():
        if has_log:
            # SQLite's backup interface holds the lock from its first step, and lets others read meanwhile.
            with target.raw.backup("main", source.raw, "main") as transfer:
                transfer.step(0)
                kept = _keep(db, source)
                transfer.step()
        else:
            target.run("BEGIN IMMEDIATE; PRAGMA locking_mode = EXCLUSIVE; COMMIT")
            kept = _keep(target, source)
            with target.raw.backup("main", source.raw, "main") as transfer:
                transfer.step()
    db.close()
    return kept


def _keep(current: Connection, source: Connection) -> str:
    # Caches and servers have seen these change numbers, so none may be given out again.
    last = current.value("SELECT value FROM meta WHERE key = 'sequence'")
    source.run("UPDATE meta SET value = max(value, ?) WHERE key = 'sequence'", (last,))
    return backups.make_backup_under_lock(current, "restore").path
