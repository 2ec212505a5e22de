"""Telling what a mirror's changed files mean for the store. No file is written here."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from memlib.base.errors import InvalidInputError, MemError
from memlib.base.record import Json
from memlib.embed.feed import request_embedding
from memlib.exchange.mirror import confirmations, tables
from memlib.exchange.mirror.changes import Changes
from memlib.exchange.mirror.content import Intake, says_the_same
from memlib.exchange.mirror.files import MirrorFile, parse
from memlib.exchange.mirror.folder import Mirror
from memlib.exchange.mirror.scan import Scan
from memlib.exchange.mirror.tables import DELETED, ELSEWHERE, HERE, Entry
from memlib.memories import lineage, shared_files, sight, truths, viewpoint
from memlib.memories.scopes import USER
from memlib.memories.truths import Truth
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
        sight.look_from(workspace)
        self._here = viewpoint.of(workspace.db)  # as things stand before any step
        self._changes = Changes(workspace, mirror)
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
            file = confirmations.confirmed(file, mirror.confirmations_of(path), self._here.fingerprints)
            file_digest = mirror.digest_of(path, scan.changed[path])
            self._plan_file(file, Entry(memory_id, path, HERE, file_digest, None, ""))
        unreadable = b"".join(scan.changed.get(path, b"") for path in mirror.left_alone)
        for entry in mirror.entries.values():
            found = (
                entry.memory in paths
                or entry.path in mirror.left_alone
                or entry.memory.encode() in unreadable
            )
            if not found and entry.memory in scan.deleted_on_a_branch:
                self._plan_absence(entry, is_deleted=self._history.is_deleted(entry.path))
            elif not found and entry.presence != DELETED:
                self._plan_missing(entry)
        on_trunk = self._history.on_trunk
        fork = self._history.fork_in_sight if scan.differences and not on_trunk else None
        with self._db.write():
            for step in self._steps:
                step()
            # A branch's commits count as unread until they are met on the trunk.
            tables.note_commit(self._db, mirror.scope if on_trunk else "", mirror.base, self._history.head)
            if fork:
                tables.note_commit(self._db, mirror.scope, "", fork)
            if mirror.done.added or mirror.done.updated or mirror.done.restored:
                request_embedding(self._workspace)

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
        if (known := self._here.truths(memory_id)) and known[0].content["scope"] != self._mirror.scope:
            raise InvalidInputError(
                f"{file.path} names a memory of another scope, so it was not read", _AS_NEW
            )
        return memory_id

    def _plan(self, step: Callable[..., None], *arguments: object) -> None:
        self._steps.append(partial(step, *arguments))

    def _plan_file(self, file: MirrorFile, entry: Entry) -> None:
        written, version = self._intake.redacted(file), shared_files.version(entry.path, entry.file_digest)
        its_own = [each for each in self._here.truths(entry.memory) if each.file == version]
        if its_own and not self._history.on_trunk:
            self._plan(self._changes.revisit, entry, its_own[0].revisions[0])
            return
        if its_own:
            self._plan(self._changes.end_truths, entry, its_own)
        is_own = self._history.is_branch_own(entry.path)
        if head := self._here.common(entry.memory):
            self._plan_change(written, entry, head, is_own=is_own)
        else:
            # Anchors are followed from the memory's commit, and the code may have moved since the file's.
            fingerprinted = any("fingerprint" in anchor for anchor in written["anchors"])
            commit = self._history.last_written.get(file.path) if fingerprinted else None
            self._plan(self._changes.add, entry, self._anchored(written, []), file.created, commit, is_own)
        if its_own:
            self._plan(self._changes.carry_over, entry, its_own)

    def _plan_change(self, written: Json, entry: Entry, head: Truth, *, is_own: bool) -> None:
        history, path, current = self._history, entry.path, head.current["id"]
        common = [truth for truth in self._here.truths(entry.memory) if not truth.file]
        revisions = {each["id"]: each["content"] for truth in common for each in truth.revisions}
        known = next(
            (each for each in [current, *reversed(revisions)] if says_the_same(written, revisions[each])),
            None,
        )
        before = self._mirror.entries.get(entry.memory)
        if (
            known
            and before
            and before.presence != HERE
            and not is_own
            and self._is_back(entry, current, head.content)
        ):
            self._plan(self._changes.restore, entry, known, revisions[known])
            return
        if known and (known == current or not self._comes_after(path, head.content)):
            if (
                before
                and before.presence == HERE
                and before.revision == current != known
                and not history.moved
            ):
                self._workspace.warn(
                    f"{path} matches an earlier revision, so it is no edit and sync brings it up to date."
                    f" To go back to it, use `mem edit {entry.memory}`"
                )
            self._plan(self._changes.agree, entry, known, revisions[known])
            return
        if not (known or is_own) and history.is_old_version(path, self._mirror.confirmations_of(path)):
            # Old words stay right where the code is old too.
            if history.on_trunk or truths.fingerprints(written).items() <= head.code.items():
                self._plan(self._mirror.keep, entry)
                return
            is_own = True
        before = before or tables.entry_elsewhere(self._db, entry.memory)
        base = self._last_common(entry.memory, before.revision if before else None, revisions)
        if known or (base != current and self._comes_after(path, head.content)):
            base = current
        theirs = self._anchored(written, head.content["anchors"])
        if is_own:
            self._plan(self._changes.edit_on_branch, entry, base, theirs)
        else:
            holds = self._holds(entry, theirs, revisions[base or current], head)
            self._plan(self._changes.edit, entry, base, theirs, holds)

    def _last_common(self, memory_id: str, revision: str | None, common: dict[str, Json]) -> str | None:
        """What the file said before any branch changed it."""
        revisions = lineage.stored(self._db, memory_id) if revision and revision not in common else {}
        while revision and revision not in common:
            revision = revisions.get(revision, {}).get("parent")
        return revision

    def _holds(self, entry: Entry, theirs: Json, base: Json, head: Truth) -> Json | None:
        """Where the trunk's change holds, if it came with a change of code that other branches may lack."""
        if self._mirror.scope == USER or not head.code or not self._history.head:
            return None
        code = truths.fingerprints(theirs)
        if code == truths.fingerprints(base):
            if theirs["text"] == base["text"]:
                return None
            code = self._here.code_now(code)  # a correction by hand leaves the old fingerprints
        now = self._here.code_now(head.code)
        code = now | code
        if code == head.code or (code == now and self._here.fits(head.code.items())):
            return None
        # The fingerprints may be in a confirmation, and then the file's own commit is too early.
        paths = [f"{shared_files.CONFIRMED}/{name}" for name in self._mirror.confirmations_of(entry.path)]
        commit = self._history.last_written.get([entry.path, *paths][-1])
        if not commit or entry.path in self._history.changed_by_hand:
            commit = self._history.head
        return {"code": truths.as_stored(code), "fork": commit, "lines": []}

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
        self._plan_absence(entry, is_deleted=deleted)

    def _plan_absence(self, entry: Entry, *, is_deleted: bool) -> None:
        if is_deleted and self._history.is_branch_own(entry.path):
            self._plan(self._changes.forget_on_branch, entry)
        elif is_deleted:
            self._plan(self._changes.forget, entry)
        elif entry.presence != ELSEWHERE:
            self._plan(self._mirror.keep, entry._replace(presence=ELSEWHERE))
