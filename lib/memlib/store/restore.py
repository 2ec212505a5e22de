"""Putting a backup in the database's place."""

from __future__ import annotations

import os
from contextlib import closing

from memlib.base import files
from memlib.base.errors import NotFoundError, StorageError
from memlib.base.record import Record
from memlib.store.backups import backup_folder, list_backups, make_backup, stamp, verify
from memlib.store.connection import Connection, sidecars
from memlib.store.database import Database
from memlib.store.schema import schema_version

_UNUSABLE = ("damaged", "newer_schema")


class Restored(Record):
    path: str  # the backup that is now the database
    previous: str | None  # where what it replaced is kept


def set_aside_files(db_path: str) -> list[str]:
    """The damaged or too new databases that a restore has moved away."""
    asides = tuple(f"{db_path}.{reason}-" for reason in _UNUSABLE)
    return [path for path in files.listing(os.path.dirname(db_path)) if path.startswith(asides)]


def _choose(db_path: str, name: str | None) -> str:
    backups = list_backups(db_path)
    if name is None:
        # Restoring twice must not undo the first restore.
        if newest := next((backup for backup in backups if backup.reason != "restore"), None):
            return newest.path
        raise NotFoundError(f"there is no backup of {db_path}", "To start afresh, move that file away.")
    for path in (os.path.abspath(name), os.path.join(backup_folder(db_path), name)):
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
        aside = f"{db.path}.{error.code}-{stamp()}"
    with files.writing(db.path):
        for old, new in zip([*sidecars(db.path), db.path], [*sidecars(aside), aside], strict=True):
            if os.path.exists(old):
                os.rename(old, new)
    return aside
