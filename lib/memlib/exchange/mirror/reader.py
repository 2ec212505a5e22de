"""Reading a mirror's changed files into the store. No file is written here."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial

from memlib.base import times
from memlib.base.errors import ConflictError, InvalidInputError, MemError
from memlib.base.ids import new_id
from memlib.base.record import Json
from memlib.embed.feed import request_embedding
from memlib.exchange.mirror import tables
from memlib.exchange.mirror.content import Intake, combined, held_for_approval, says_the_same
from memlib.exchange.mirror.files import MirrorFile, digest, parse
from memlib.exchange.mirror.folder import Mirror, content_digest
from memlib.exchange.mirror.scan import Scan
from memlib.exchange.mirror.tables import DELETED, ELSEWHERE, HERE, Entry
from memlib.memories import lineage, table
from memlib.memories.scopes import USER
from memlib.store.workspace import Workspace

_AS_NEW = "To make it a new memory, give the file another name and no `id` line."


class Reader:
    """Decides first, since that may start git or parse code, then changes the store in one transaction."""

    def __init__(self, workspace: Workspace, mirror: Mirror) -> None:
        self._workspace, self._mirror, self._db, self._history = (
            workspace,
            mirror,
            workspace.db,
            mirror.history,
        )
        self._intake = Intake(workspace)
        self._source = json.dumps(
            {"author": "user"} | ({"commit": mirror.history.head} if mirror.history.head else {})
        )
        self._steps: list[Callable[[], None]] = []

    def read(self, scan: Scan) -> None:
        mirror, paths = self._mirror, dict(scan.unchanged)
        own = {entry.path for entry in mirror.entries.values() if entry.presence == HERE}
        for path in sorted(scan.changed, key=lambda path: path not in own):  # so that a copy never wins
            try:
                file = parse(path, scan.changed[path])
                memory_id = self._identify(file, paths)
            except MemError as error:
                mirror.refuse(path, str(error))
                continue
            paths[memory_id] = path
            self._plan_file(file, Entry(memory_id, path, HERE, digest(scan.changed[path]), None, ""))
        unreadable = b"".join(scan.changed.get(path, b"") for path in mirror.left_alone)
        for entry in mirror.entries.values():
            found = (
                entry.memory in paths
                or entry.path in mirror.left_alone
                or entry.memory.encode() in unreadable
            )
            if not found and entry.presence != DELETED:
                self._plan_missing(entry)
        with self._db.write():
            for step in self._steps:
                step()
            tables.note_commit(self._db, mirror.scope, mirror.base, self._history.head)
            if mirror.done.added or mirror.done.updated or mirror.done.restored:
                request_embedding(self._workspace)

    def _head(self, memory_id: str) -> tuple[str, Json] | None:
        return tables.heads(self._db, [memory_id]).get(memory_id)

    def _identify(self, file: MirrorFile, paths: dict[str, str]) -> str:
        stem = os.path.splitext(os.path.basename(file.path))[0]
        memory_id = file.id or (stem if stem in self._mirror.entries else self._mirror.id_for(file.path))
        if memory_id in paths:
            raise InvalidInputError(
                f"{file.path} has the same id as {paths[memory_id]}, so it was not read", _AS_NEW
            )
        if lineage.is_purged(self._db, memory_id):
            raise InvalidInputError(
                f"{file.path} is of a purged memory, so it was not read", f"Delete it. {_AS_NEW}"
            )
        if (head := self._head(memory_id)) and head[1]["scope"] != self._mirror.scope:
            raise InvalidInputError(
                f"{file.path} names a memory of another scope, so it was not read", _AS_NEW
            )
        return memory_id

    def _plan_file(self, file: MirrorFile, entry: Entry) -> None:
        written = self._intake.redacted(file)
        if not (head := self._head(entry.memory)):
            # Anchors are followed from the memory's commit, and the code may have moved since the file's.
            fingerprinted = any("fingerprint" in anchor for anchor in written["anchors"])
            commit = self._history.last_written.get(file.path) if fingerprinted else None
            self._steps.append(partial(self._add, entry, self._anchored(written, []), file.created, commit))
            return
        revisions = tables.revisions(self._db, entry.memory)
        known = next(
            (each for each in [head[0], *revisions] if says_the_same(written, revisions[each])), None
        )
        before = self._mirror.entries.get(entry.memory)
        if known and before and before.presence != HERE and self._is_back(entry, *head):
            self._steps.append(partial(self._restore, entry, known, revisions[known]))
        elif known and (known == head[0] or not self._comes_after(file.path, head[1])):
            if (
                before
                and before.presence == HERE
                and before.revision == head[0] != known
                and not self._history.moved
            ):
                self._workspace.warn(
                    f"{file.path} matches an earlier revision, so it is no edit and sync brings it up to date."
                    f" To go back to it, use `mem edit {entry.memory}`"
                )
            self._steps.append(partial(self._agree, entry, known, revisions[known]))
        elif not known and self._history.is_old_version(file.path):
            self._steps.append(partial(self._mirror.keep, entry))
        else:
            before = before or tables.entry_elsewhere(self._db, entry.memory)
            base = before.revision if before else None
            if known or (base != head[0] and self._comes_after(file.path, head[1])):
                base = head[0]
            self._steps.append(partial(self._edit, entry, base, self._anchored(written, head[1]["anchors"])))

    def _anchored(self, written: Json, stored: list[Json]) -> Json:
        return written if self._mirror.scope == USER else self._intake.anchored(written, stored)

    def _is_back(self, entry: Entry, revision: str, content: Json) -> bool:
        """Whether the file's return undoes a forgetting. Only a commit can undo the user's own `mem forget`."""
        if revision in tables.forgotten_with_file(self._db, entry.memory):
            return self._history.was_put_back(entry.path)
        return content["state"] == "forgotten" and self._history.was_committed_again(entry.path)

    def _comes_after(self, path: str, current: Json) -> bool:
        """Whether a new commit changed the file from what the store holds, even if back to earlier content."""
        if path in self._history.in_unread_commits and path not in self._history.changed_by_hand:
            for data in self._history.earlier_versions(path):
                with suppress(MemError):
                    if says_the_same(parse(path, data).content, current):
                        return True
        return False

    def _plan_missing(self, entry: Entry) -> None:
        history, path = self._history, entry.path
        if history.moved and path not in history.committed and path in history.deleted_since_last:
            # Once the user has restored it, the same commit does not forget it again.
            deleted = path in history.in_unread_commits or not tables.forgotten_with_file(
                self._db, entry.memory
            )
        else:
            deleted = entry.presence == HERE and history.was_removed_by_hand(path)
        if deleted:
            self._steps.append(partial(self._forget, entry))
        elif entry.presence == HERE:
            self._steps.append(partial(self._mirror.keep, entry._replace(presence=ELSEWHERE)))

    def _agree(self, entry: Entry, revision: str, content: Json) -> None:
        self._mirror.keep(entry._replace(revision=revision, content_digest=content_digest(content)))

    def _add(self, entry: Entry, written: Json, created: str | None, commit: str | None) -> None:
        content = self._held(entry, written | {"scope": self._mirror.scope}, None)
        time = min(created or times.now(), times.now())
        self._agree(entry, self._graft(entry, None, content, time, commit), content)
        self._mirror.done.added.append(entry.memory)

    def _held(self, entry: Entry, content: Json, before: Json | None) -> Json:
        if (held := held_for_approval(content, before)) != content:
            self._workspace.warn(
                f"{entry.path} excuses a shortcut, so it waits for `mem confirm {entry.memory}`"
            )
        return held

    def _graft(
        self, entry: Entry, parent: str | None, content: Json, time: str, commit: str | None = None
    ) -> str:
        revision = {"id": new_id(), "parent": parent, "action": tables.READ, "time": time, "content": content}
        revisions = lineage.stored(self._db, entry.memory)
        source = json.loads(self._source) | ({"commit": commit} if commit else {})
        revisions[name := str(revision["id"])] = revision | {"source": source}
        table.graft(self._db, entry.memory, lineage.in_order(revisions), {name})
        return name

    def _edit(self, entry: Entry, base: str | None, written: Json) -> None:
        head = self._head(entry.memory)
        if not head or head[1]["scope"] != self._mirror.scope:
            raise ConflictError(
                f"{entry.memory} was moved or purged during the sync", "Run `mem sync` again."
            )
        (current, ours), revisions = head, lineage.stored(self._db, entry.memory)
        shared = revisions.get(base or "")
        theirs = self._held(entry, written | {"scope": self._mirror.scope}, ours)
        content, clash = combined(shared and shared["content"], ours, theirs)
        parent, time = current, times.now()
        if clash:  # a fork, which hygiene reports. The later line wins, so the file's is made the later
            parent = shared["id"] if shared else revisions[current]["parent"]
            latest = max(each["time"] for each in revisions.values())
            time = max(time, times.iso(datetime.fromisoformat(latest).timestamp() + 1))
            self._workspace.warn(
                f"{entry.memory} was edited both here and in {entry.path}."
                " The file won; `mem hygiene` shows the other edit"
            )
        # The file's own content is a revision too, so that its next change can be told from ours.
        self._agree(entry, self._graft(entry, parent, theirs, time), theirs)
        table.revise(self._db, entry.memory, tables.READ, held_for_approval(content, ours), self._source)
        self._mirror.done.updated.append(entry.memory)

    def _restore(self, entry: Entry, revision: str, content: Json) -> None:
        table.revise(self._db, entry.memory, "restore", {"state": content["state"]}, self._source)
        self._agree(entry, revision, content)
        self._mirror.done.restored.append(entry.memory)

    def _forget(self, entry: Entry) -> None:
        head = self._head(entry.memory)
        if head and head[1]["scope"] == self._mirror.scope and head[1]["state"] != "forgotten":
            table.revise(self._db, entry.memory, tables.FILE_DELETED, {"state": "forgotten"}, self._source)
            self._mirror.done.forgotten.append(entry.memory)
        self._mirror.keep(entry._replace(presence=DELETED))
