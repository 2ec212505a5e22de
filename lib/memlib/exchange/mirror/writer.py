"""Writing the store's changes out to a mirror. A file is replaced or removed only as it was last read."""

from __future__ import annotations

import os
from collections.abc import Sequence

from memlib.base import files
from memlib.base.errors import ConflictError, MemError
from memlib.base.record import Json
from memlib.exchange.mirror import tables
from memlib.exchange.mirror.files import MirrorFile, digest, parse, read_bytes, render
from memlib.exchange.mirror.folder import Mirror, content_digest
from memlib.exchange.mirror.tables import DELETED, HERE, Entry
from memlib.memories.lineage import is_purged
from memlib.memories.scopes import USER


def write_changes(mirror: Mirror) -> None:
    shared = [entry for entry in mirror.entries.values() if entry.presence in (HERE, DELETED)]
    if mirror.everything:
        settled = {entry.memory for entry in shared}
        for memory_id in tables.active_ids(mirror.db, mirror.scope):
            # A file that is on another branch comes with that branch. A copy here would block the merge.
            if memory_id not in settled and not _is_on_another_branch(
                mirror, entry := _entry(mirror, memory_id)
            ):
                shared.append(entry)
    _write(mirror, shared)


def publish(mirror: Mirror, memory_ids: Sequence[str]) -> None:
    _write(mirror, [_entry(mirror, memory_id) for memory_id in memory_ids])


def _is_on_another_branch(mirror: Mirror, entry: Entry) -> bool:
    return bool(entry.file_digest) and entry.path in mirror.history.on_any_branch


def _entry(mirror: Mirror, memory_id: str) -> Entry:
    if own := mirror.entries.get(memory_id):
        return own
    other = tables.entry_elsewhere(mirror.db, memory_id)
    return (other or Entry(memory_id, f"{memory_id}.md", "", "", None, ""))._replace(
        presence=tables.ELSEWHERE
    )


def _write(mirror: Mirror, entries: list[Entry]) -> None:
    heads = tables.heads(mirror.db, [entry.memory for entry in entries])
    for entry in entries:
        if entry.path in mirror.left_alone:
            continue
        head = heads.get(entry.memory)
        try:
            if head and head[1]["scope"] == mirror.scope and head[1]["state"] != "forgotten":
                if entry.presence != HERE or entry.content_digest != content_digest(head[1]):
                    _write_file(mirror, entry, *head)
            elif entry.presence == HERE and (head or is_purged(mirror.db, entry.memory)):
                _remove_file(mirror, entry)
        except MemError as error:
            if error.code == "disk_full":  # which every other file would meet too
                raise
            mirror.refuse(entry.path, str(error))


def _as_last_read(mirror: Mirror, entry: Entry) -> bytes | None:
    path = os.path.join(mirror.folder, entry.path)
    if files.real_path(path) != path:
        raise ConflictError(f"{entry.path} leads through a link, so it was left alone")
    if not os.path.exists(path):
        return None
    data = read_bytes(mirror.folder, entry.path)
    if entry.presence != HERE or digest(data) != entry.file_digest:
        raise ConflictError(
            f"{entry.path} has changes that were not read, so it was left alone",
            "`mem sync init` reads them.",
        )
    return data


def _write_file(mirror: Mirror, entry: Entry, revision: str, content: Json) -> None:
    before = _as_last_read(mirror, entry)
    old = parse(entry.path, before) if before else None
    file = MirrorFile(
        path=entry.path,
        id=None if entry.memory == mirror.id_for(entry.path) else entry.memory,
        created=old.created if old else tables.created(mirror.db, entry.memory),
        content=content,
        extras=old.extras if old else {},
    )
    data = render(file)
    if before and old and render(old) == data:  # it says that already, in its own layout
        data = before
    else:
        path = os.path.join(mirror.folder, entry.path)
        with files.writing(path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
        files.write_atomically(path, data, 0o600 if mirror.scope == USER else 0o644)
        mirror.done.written.append(entry.path)
    with mirror.db.write():
        mirror.keep(Entry(entry.memory, entry.path, HERE, digest(data), revision, content_digest(content)))


def _remove_file(mirror: Mirror, entry: Entry) -> None:
    if _as_last_read(mirror, entry) is not None:
        files.remove(os.path.join(mirror.folder, entry.path))
        mirror.done.removed.append(entry.path)
    with mirror.db.write():
        mirror.keep(entry._replace(presence=DELETED))
