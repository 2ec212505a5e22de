"""Telling what has changed since the last update, with one `stat` for each file and folder."""

from __future__ import annotations

import os
import time
import zlib
from typing import NamedTuple, cast

from memlib.code.index.tables import IndexDatabase
from memlib.store.workspace import Workspace

UNSURE = 0  # matches nothing, so the file is looked at again
ABSENT = 1
FOLDER, FILE, OTHER = "d", "f", "o"
_FINE_TICK_NS = 50_000_000
_COARSE_TICK_NS = 2_000_000_000


class Snapshot(NamedTuple):
    include: list[str]
    # Stamps of all that decides which files there are: folders, ignore files and git's index.
    listing: dict[str, int]
    files: dict[str, int]  # less those that are skipped for their name alone
    entries: dict[str, int]  # a checksum of the names in each folder that was walked


def stamp(path: str) -> int:
    """To be taken before reading. A second write in the same tick of the clock would leave the times as they are."""
    now = time.time_ns()
    try:
        status = os.lstat(path)
    except OSError:
        return ABSENT
    tick = _FINE_TICK_NS if status.st_ctime_ns % 1_000_000_000 else _COARSE_TICK_NS
    if abs(now - status.st_ctime_ns) < tick:
        return UNSURE
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def differing(root: str, stamps: dict[str, int]) -> list[str]:
    """The paths that no longer have their stamp. Every query waits for this loop."""
    found = []
    folder, stat = os.open(root, os.O_RDONLY), os.stat
    try:
        for path, known in stamps.items():
            try:
                status = stat(path, dir_fd=folder, follow_symlinks=False)
                now = hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
            except OSError:
                now = ABSENT
            if now != known:
                found.append(path)
    finally:
        os.close(folder)
    return found


class Drift(NamedTuple):
    """How the tree differs from a snapshot."""

    snapshot: Snapshot
    relist: bool
    files: list[str]

    @property
    def any(self) -> bool:
        return self.relist or bool(self.files)


def include_patterns(workspace: Workspace) -> list[str]:
    return cast(list[str], workspace.config.entry("index.include").value)


def read_drift(workspace: Workspace, db: IndexDatabase, root: str) -> Drift:
    return _drift_from(Snapshot(*db.state("snapshot")), root, include_patterns(workspace))


def _drift_from(snapshot: Snapshot, root: str, include: list[str]) -> Drift:
    relist = not snapshot.listing or include != snapshot.include
    for path in [] if relist else differing(root, snapshot.listing):
        # Saving through a temporary file changes a folder's times, and leaves its names as they were.
        now = stamp(os.path.join(root, path))
        if path not in snapshot.entries or snapshot.entries[path] != checksum(read_folder(root, path)):
            relist = True
            break
        snapshot.listing[path] = now
    return Drift(snapshot, relist, differing(root, snapshot.files))


def read_folder(root: str, folder: str) -> dict[str, str]:
    """Each name, with `FOLDER`, `FILE` or `OTHER`. A symlink is not followed."""
    try:
        with os.scandir(f"{root}/{folder}") as entries:
            return {entry.name: _kind(entry) for entry in entries}
    except OSError:
        return {}


def _kind(entry: os.DirEntry[str]) -> str:
    if entry.is_file(follow_symlinks=False):
        return FILE
    return FOLDER if entry.is_dir(follow_symlinks=False) else OTHER


def checksum(entries: dict[str, str]) -> int:
    return zlib.crc32(ascii(sorted(entries.items())).encode())
