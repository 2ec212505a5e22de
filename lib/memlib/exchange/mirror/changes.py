"""What files do to the store. `reader.py` chooses these steps, and takes them in one transaction."""

from __future__ import annotations

import json
from datetime import datetime

from memlib.base import times
from memlib.base.errors import ConflictError
from memlib.base.ids import new_id
from memlib.base.record import Json
from memlib.exchange.mirror import tables
from memlib.exchange.mirror.content import combined, combined_fields, held_for_approval
from memlib.exchange.mirror.folder import Mirror, content_digest
from memlib.exchange.mirror.tables import DELETED, Entry
from memlib.memories import cues, lineage, shared_files, table, truths, viewpoint
from memlib.memories.truths import Truth
from memlib.store.workspace import Workspace


def _source(mirror: Mirror) -> Json:
    return {"author": "user"} | ({"commit": mirror.history.head} if mirror.history.head else {})


def _graft(
    mirror: Mirror,
    entry: Entry,
    parent: str | None,
    content: Json,
    source: Json | None = None,
    *,
    time: str | None = None,
    action: str = tables.READ,
) -> str:
    """Add a revision. `source` has what it adds to the usual one."""
    name, revisions = new_id(), lineage.stored(mirror.db, entry.memory)
    revisions[name] = {
        "id": name,
        "parent": parent,
        "action": action,
        "time": time or times.now(),
        "source": _source(mirror) | (source or {}),
        "content": content,
    }
    table.graft(mirror.db, entry.memory, lineage.in_order(revisions), {name})
    mirror.db.viewpoint = None
    return name


def _after_all(revisions: dict[str, Json]) -> str:
    """The time for a revision that must win over those on other lines."""
    latest = max(each["time"] for each in revisions.values())
    return max(times.now(), times.iso(datetime.fromisoformat(latest).timestamp() + 1))


def _holds_with_file(entry: Entry) -> Json:
    return {"holds": {"code": [], "file": shared_files.version(entry.path, entry.file_digest)}}


def keep_for_branch(
    mirror: Mirror, entry: Entry, parent: str | None, content: Json, holds: Json | None = None
) -> str:
    """Have `content` seen wherever the file is as it is here, and nowhere else."""
    holds = holds or _holds_with_file(entry)
    revisions = lineage.stored(mirror.db, entry.memory)
    is_again = any(each["source"].get("holds") == holds["holds"] for each in revisions.values())
    revision = _graft(mirror, entry, parent, content, holds, time=_after_all(revisions) if is_again else None)
    mirror.keep(entry._replace(revision=revision, content_digest=content_digest(content)))
    return revision


class Changes:
    def __init__(self, workspace: Workspace, mirror: Mirror) -> None:
        self._warn, self._mirror, self._db, self._done = workspace.warn, mirror, workspace.db, mirror.done
        self._source = json.dumps(_source(mirror))

    def agree(self, entry: Entry, revision: str, content: Json) -> None:
        self._mirror.keep(entry._replace(revision=revision, content_digest=content_digest(content)))

    def revisit(self, entry: Entry, revision: Json) -> None:
        self.agree(entry, revision["id"], revision["content"])

    def add(self, entry: Entry, written: Json, created: str | None, commit: str | None, is_own: bool) -> None:
        """Of a memory that is new, or that so far only branches had."""
        earlier = lineage.in_order(lineage.stored(self._db, entry.memory))
        content = self._held(entry, written, earlier[-1]["content"] if earlier else None)
        source: Json = {"commit": commit} if commit else {}
        if is_own:
            source |= _holds_with_file(entry)
        elif earlier:
            source |= {"holds": {"code": []}}
        parent = earlier[-1]["id"] if earlier else None
        time = None if earlier else min(created or times.now(), times.now())
        self.agree(entry, _graft(self._mirror, entry, parent, content, source, time=time), content)
        (self._done.updated if earlier and is_own else self._done.added).append(entry.memory)

    def edit(self, entry: Entry, base: str | None, written: Json, holds: Json | None) -> None:
        """With `holds`, the file speaks of other code than the store did, and so cannot clash with it."""
        head, revisions = self._common(entry), lineage.stored(self._db, entry.memory)
        current, ours, shared = head.current["id"], head.content, revisions.get(base or "")
        theirs = self._held(entry, written, ours)
        content, clash = combined(shared and shared["content"], ours, theirs)
        parent, time = current, None
        if holds:
            code = {each["target"]: each.get("fingerprint", "") for each in holds["code"]}
            if any(each.code == code for each in table.truths_of(self._db, entry.memory)):
                time = _after_all(revisions)
            if shared not in head.revisions:
                content |= {name: theirs[name] for name in ("text", "anchors")}
                content = cues.as_stored(content | {"cues": cues.of(theirs)})
        elif clash:  # a fork, which hygiene reports. The later line wins, so the file's is made the later
            parent, time = shared["id"] if shared else revisions[current]["parent"], _after_all(revisions)
            holds = head.holds if table.truths_of(self._db, entry.memory) else None
            self._warn(
                f"{entry.memory} was edited both here and in {entry.path}."
                " The file won; `mem hygiene` shows the other edit"
            )
        # The file's own content is a revision too, so that its next change can be told from ours.
        read = _graft(self._mirror, entry, parent, theirs, {"holds": holds} if holds else {}, time=time)
        self.agree(entry, read, theirs)
        if (content := held_for_approval(content, ours)) != theirs:
            _graft(self._mirror, entry, read, content)
        self._done.updated.append(entry.memory)

    def edit_on_branch(self, entry: Entry, base: str | None, written: Json) -> None:
        head, shared = self._common(entry), lineage.stored(self._db, entry.memory).get(base or "")
        theirs = self._held(entry, written, head.content)
        read = keep_for_branch(self._mirror, entry, base or head.current["id"], theirs)
        if shared in head.revisions:  # so what it has gained since was meant for this code
            content = held_for_approval(
                combined(shared and shared["content"], head.content, theirs)[0], head.content
            )
            if content != theirs:
                _graft(self._mirror, entry, read, content)
        self._done.updated.append(entry.memory)

    def end_truths(self, entry: Entry, merged: list[Truth]) -> None:
        for truth in merged:
            _graft(self._mirror, entry, truth.current["id"], truth.content, action=truths.MERGED)

    def carry_over(self, entry: Entry, merged: list[Truth]) -> None:
        """What was changed on the branch after its file was read, and never written to it."""
        for truth in merged:
            if truth.key.code:
                holds = {name: value for name, value in truth.holds.items() if name != "file"}
                source = truth.revisions[0]["source"] | {"holds": holds}
                _graft(self._mirror, entry, self._common(entry).current["id"], truth.content, source)
            else:
                first, head = truth.revisions[0]["content"], self._common(entry)
                if (content := combined_fields(first, head.content, truth.content)) != head.content:
                    _graft(self._mirror, entry, head.current["id"], content)

    def restore(self, entry: Entry, revision: str, content: Json) -> None:
        table.revise(self._db, entry.memory, "restore", {"state": content["state"]}, self._source)
        self.agree(entry, revision, content)
        self._done.restored.append(entry.memory)

    def forget(self, entry: Entry) -> None:
        if self._in_use(entry):
            table.revise(self._db, entry.memory, tables.FILE_DELETED, {"state": "forgotten"}, self._source)
            self._done.forgotten.append(entry.memory)
        self._mirror.keep(entry._replace(presence=DELETED, revision=None))

    def forget_on_branch(self, entry: Entry) -> None:
        assert self._mirror.checkout
        entry, version = (
            entry._replace(presence=DELETED),
            shared_files.absence(entry.path, self._mirror.checkout),
        )
        if seen := self._in_use(entry):
            content, holds = seen.content | {"state": "forgotten"}, {"code": [], "file": version}
            keep_for_branch(self._mirror, entry, seen.current["id"], content, {"holds": holds})
            self._done.forgotten.append(entry.memory)
        else:
            earlier = [each for each in table.truths_of(self._db, entry.memory) if each.file == version]
            self._mirror.keep(
                entry._replace(revision=earlier[0].revisions[0]["id"] if earlier else entry.revision)
            )

    def _in_use(self, entry: Entry) -> Truth | None:
        seen = viewpoint.of(self._db).seen(entry.memory)
        if seen and seen.content["scope"] == self._mirror.scope and seen.content["state"] != "forgotten":
            return seen
        return None

    def _common(self, entry: Entry) -> Truth:
        self._db.viewpoint = None  # another process may have written since the plan was made
        head = viewpoint.of(self._db).common(entry.memory)
        if not head or head.content["scope"] != self._mirror.scope:
            raise ConflictError(
                f"{entry.memory} was moved or purged during the sync", "Run `mem sync` again."
            )
        return head

    def _held(self, entry: Entry, written: Json, before: Json | None) -> Json:
        content = written | {"scope": self._mirror.scope}
        if (held := held_for_approval(content, before)) != content:
            self._warn(f"{entry.path} excuses a shortcut, so it waits for `mem confirm {entry.memory}`")
        return held
