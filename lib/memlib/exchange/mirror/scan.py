"""Finding the files that differ from a worktree's base. This much runs at every session's start."""

from __future__ import annotations

from memlib.base.errors import MemError
from memlib.exchange.mirror.files import digest, list_files, read_bytes
from memlib.exchange.mirror.folder import Mirror
from memlib.exchange.mirror.tables import HERE


class Scan:
    def __init__(self, mirror: Mirror) -> None:
        known = {entry.path: entry for entry in mirror.entries.values() if entry.presence == HERE}
        self.unchanged: dict[str, str] = {}  # each memory's path
        self.changed: dict[str, bytes] = {}
        for path in list_files(mirror.folder):
            entry = known.pop(path, None)
            try:
                data = read_bytes(mirror.folder, path)
            except MemError as error:
                mirror.refuse(path, str(error))
                continue
            if entry and entry.file_digest == digest(data):
                self.unchanged[entry.memory] = path
            else:
                self.changed[path] = data
        self.differences = len(self.changed) + len(known)
        self.is_idle = not self.differences and not mirror.history.moved
