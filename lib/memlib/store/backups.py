"""Verified copies of the database, and their rotation.

They are numbered as they are made. That is their order, since the clock that dated one may have been wrong.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from memlib.base import files, times
from memlib.base.ids import new_id
from memlib.base.record import Record
from memlib.store.connection import Connection, sidecars

KEEP_AUTOMATIC = 5  # of those made before a migration, merge or restore; `manual` ones are never removed
# Other processes wait while these are made, and they are for opening as they are: by `--db`, or an older mem.
_UNCOMPRESSED = ("migration", "consolidation", "restore")
_COMPRESSION_LEVEL = 4
_GZIP_HEADER = b"\x1f\x8b"
_NAME = r"(\d{4}-\d\d-\d\dT\d\d)(\d\d)(\d\d)\.\d+Z-(?:(?P<number>\d+)-)?(?P<reason>[a-z]+)\.db(?:\.gz)?"


class Backup(Record):
    path: str
    time: str
    reason: str  # daily, manual, migration, consolidation or restore
    size: int


def backup_folder(db_path: str) -> str:
    return os.path.join(os.path.dirname(db_path), "backups")


def _prefix(db_path: str) -> str:
    return os.path.join(backup_folder(db_path), os.path.basename(db_path).removesuffix(".db") + "-")


def _numbered(db_path: str) -> list[tuple[int, Backup]]:
    """In the order of their making. Release 0.1.0 gave no numbers."""
    pattern, found = re.compile(re.escape(_prefix(db_path)) + _NAME), []
    for path in files.listing(backup_folder(db_path)):
        if name := pattern.fullmatch(path):
            made = f"{name[1]}:{name[2]}:{name[3]}Z"
            backup = Backup(path=path, time=made, reason=name["reason"], size=os.path.getsize(path))
            found.append((int(name["number"] or 0), backup))
    return sorted(found, key=lambda pair: pair[0])


def list_backups(db_path: str) -> list[Backup]:
    """Newest first."""
    return [backup for _, backup in reversed(_numbered(db_path))]


def stamp() -> str:
    seconds, microseconds = divmod(time.time_ns() // 1000, 1_000_000)
    return times.iso(seconds).replace(":", "").replace("Z", f".{microseconds:06}Z")


def verify(db: Connection) -> None:
    if (verdict := db.value("PRAGMA integrity_check(1)")) != "ok":
        raise db.damaged(" ".join(verdict.split()))


@contextmanager
def backup_lock(db_path: str) -> Iterator[None]:
    """Taking it removes the scratch files of a holder that was killed."""
    prefix = _prefix(db_path)
    with files.lock(prefix + "backup.lock"):
        ours = re.compile(re.escape(prefix) + rf"(?:{_NAME}|scratch)\.\w+\.partial.*")
        files.remove(*filter(ours.fullmatch, files.listing(backup_folder(db_path))))
        yield


@contextmanager
def _scratch(db_path: str) -> Iterator[str]:
    path = f"{_prefix(db_path)}scratch.{new_id()}.partial"
    os.close(files.open_private(path))
    try:
        yield path
    finally:
        files.remove(path, *sidecars(path))


def _is_compressed(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(len(_GZIP_HEADER)) == _GZIP_HEADER


def _pack(plain: str, path: str) -> None:
    """Put the database `plain` at `path`, compressed if that name says so. It may use `plain` up."""
    import gzip
    import shutil

    with files.replacing(path) as packed:
        if not path.endswith(".gz"):
            os.replace(plain, packed)
            return
        with (
            open(plain, "rb") as source,
            open(packed, "wb") as file,
            gzip.GzipFile("", "wb", _COMPRESSION_LEVEL, file, mtime=0) as target,
        ):
            shutil.copyfileobj(source, target)


@contextmanager
def opened(db_path: str, backup: str) -> Iterator[Connection]:
    """A scratch copy of a backup, which may be changed. Hold `backup_lock`."""
    import gzip
    import shutil
    import zlib

    with _scratch(db_path) as scratch, closing(Connection(scratch, name=backup)) as copy:
        copy.cure_for_damage = "Name another backup; `mem backup list` shows them."
        with files.writing(scratch):
            if os.access(backup, os.R_OK) and _is_compressed(backup):
                try:
                    with gzip.open(backup) as source, open(scratch, "wb") as target:
                        shutil.copyfileobj(source, target)
                except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                    raise copy.damaged(error) from None
            else:
                with closing(Connection(backup)) as plain, plain.translating():
                    plain.cure_for_damage = copy.cure_for_damage
                    with copy.raw.backup("main", plain.raw, "main") as transfer:  # with what its log holds
                        transfer.step()
        yield copy


def rewrite(backup: str, copy: Connection) -> None:
    """Replace a backup with the copy that `opened` gave, less all that was deleted from that."""
    copy.scrub()
    copy.close()
    _pack(copy.path, backup)


def make_backup(db: Connection, reason: str, keep: int = KEEP_AUTOMATIC) -> Backup:
    """Copy the database and check the copy. Only then are older backups for the same reason removed."""
    _ = db.raw  # opening it may call for a backup of its own
    with backup_lock(db.path):
        return make_backup_under_lock(db, reason, keep)


def make_backup_under_lock(db: Connection, reason: str, keep: int = KEEP_AUTOMATIC) -> Backup:
    number = max((number for number, _ in _numbered(db.path)), default=0) + 1
    ending = ".db" if reason in _UNCOMPRESSED else ".db.gz"
    with _scratch(db.path) as scratch:
        db.run("VACUUM INTO ?", (scratch,))
        with closing(Connection(scratch, name=db.path)) as copy:
            verify(copy)
        _pack(scratch, f"{_prefix(db.path)}{stamp()}-{number}-{reason}{ending}")
    same_reason = [backup for backup in list_backups(db.path) if backup.reason == reason]
    if reason == "daily":
        same_reason = _repeated_days_last(same_reason)
    if reason != "manual":
        files.remove(*(backup.path for backup in same_reason[keep:]))
    return same_reason[0]


def _repeated_days_last(dailies: list[Backup]) -> list[Backup]:
    """So that a clock which goes to and fro cannot push the other days out."""
    days = [backup.time[:10] for backup in dailies]
    places = sorted(range(len(dailies)), key=lambda place: days[place] in days[:place])
    return [dailies[place] for place in places]


def daily_backup_due(db_path: str) -> bool:
    last = next((backup for backup in list_backups(db_path) if backup.reason == "daily"), None)
    return not last or last.time[:10] != times.now()[:10]
