"""Finding the files that differ from a worktree's base. This much runs at every session's start."""

from __future__ import annotations

from memlib.base.errors import MemError
from memlib.exchange.mirror import tables
from memlib.exchange.mirror.files import list_files, read_bytes
from memlib.exchange.mirror.folder import Mirror
from memlib.exchange.mirror.tables import DELETED, HERE
from memlib.memories.shared_files import absence


class Scan:
    def __init__(self, mirror: Mirror) -> None:
        known = {entry.path: entry for entry in mirror.entries.values() if entry.presence == HERE}
        # What was read as one branch's word is read again once it may be the trunk's.
        of_a_branch = tables.read_on_a_branch(mirror.db, mirror.base)
        unsettled = of_a_branch if of_a_branch and mirror.history.on_trunk else {}
        self.deleted_on_a_branch = {
            memory_id
            for memory_id, version in of_a_branch.items()
            if (entry := mirror.entries[memory_id]).presence == DELETED
            and mirror.checkout
            and version != absence(entry.path, mirror.checkout)
        }
        self.unchanged: dict[str, str] = {}  # each memory's path
        self.changed: dict[str, bytes] = {}
        for path in list_files(mirror.folder):
            before = known.pop(path, None)
            try:
                data = read_bytes(mirror.folder, path)
            except MemError as error:
                mirror.refuse(path, str(error))
                continue
            if (
                before
                and before.file_digest == mirror.digest_of(path, data)
                and before.memory not in unsettled
            ):
                self.unchanged[before.memory] = path
            else:
                self.changed[path] = data
        self.differences = len(self.changed) + len(known) + len(self.deleted_on_a_branch)
        self.is_idle = not self.differences and not mirror.history.moved
