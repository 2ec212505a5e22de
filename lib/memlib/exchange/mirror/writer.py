"""Writing the store's changes out to a mirror. A file is replaced or removed only as it was last read."""

from __future__ import annotations

import os
from collections.abc import Sequence

from memlib.base import files
from memlib.base.errors import ConflictError, MemError
from memlib.base.record import Json
from memlib.base.text import MARKER
from memlib.exchange.mirror import confirmations, tables
from memlib.exchange.mirror.changes import keep_for_branch
from memlib.exchange.mirror.files import MirrorFile, name_for, parse, read_bytes, render
from memlib.exchange.mirror.folder import Mirror, content_digest
from memlib.exchange.mirror.tables import DELETED, HERE, Entry
from memlib.memories import sight
from memlib.memories.lineage import is_purged
from memlib.memories.scopes import USER
from memlib.memories.shared_files import CONFIRMED, stem_of


def write_changes(mirror: Mirror, among: list[str] | None = None) -> None:
    wanted = mirror.entries.keys() if among is None else set(among)
    shared = [
        entry
        for entry in mirror.entries.values()
        if entry.memory in wanted and entry.presence in (HERE, DELETED)
    ]
    if mirror.everything:
        settled = {entry.memory for entry in shared}
        for memory_id in tables.active_ids(mirror.db, mirror.scope, among):
            # A file that is on another branch comes with that branch. A copy here would block the merge.
            if memory_id not in settled and not _is_on_another_branch(
                mirror, entry := _entry(mirror, memory_id)
            ):
                shared.append(entry)
    _write(mirror, shared)


def publish(mirror: Mirror, memory_ids: Sequence[str]) -> None:
    _write(mirror, [_entry(mirror, memory_id) for memory_id in memory_ids])


def withdraw(mirror: Mirror, paths: set[str]) -> None:
    """As if these files had never been written, so that their absence forgets nothing."""
    entries = [entry for entry in mirror.entries.values() if entry.path in paths and entry.presence == HERE]
    for entry in entries:
        if _is_on_another_branch(mirror, entry):
            raise ConflictError(f"git has {entry.path} already, so nothing was undone", "Revert that commit.")
        _as_last_read(mirror, entry)
    for entry in entries:
        _remove_file(mirror, entry)
        with mirror.db.write():
            tables.drop(mirror.db, mirror.base, entry.memory)


def _is_on_another_branch(mirror: Mirror, entry: Entry) -> bool:
    return bool(entry.file_digest) and entry.path in mirror.history.on_any_branch


def _entry(mirror: Mirror, memory_id: str) -> Entry:
    if own := mirror.entries.get(memory_id):
        return own
    other = tables.entry_elsewhere(mirror.db, memory_id)
    return (other or Entry(memory_id, "", "", "", None, ""))._replace(presence=tables.ELSEWHERE)


def _write(mirror: Mirror, entries: list[Entry]) -> None:
    heads = tables.heads(mirror.db, [entry.memory for entry in entries])
    for entry in entries:
        if entry.path in mirror.left_alone:
            continue
        head = heads.get(entry.memory)
        if head and not entry.path:
            entry = entry._replace(path=name_for(entry.memory, head[1]["text"]))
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


def _plain_path(mirror: Mirror, name: str) -> str:
    path = os.path.join(mirror.folder, name)
    if files.real_path(path) != path:
        raise ConflictError(f"{name} leads through a link, so it was left alone")
    return path


def _as_last_read(mirror: Mirror, entry: Entry) -> bytes | None:
    if not os.path.exists(_plain_path(mirror, entry.path)):
        return None
    data = read_bytes(mirror.folder, entry.path)
    if entry.presence != HERE or mirror.digest_of(entry.path, data) != entry.file_digest:
        raise ConflictError(
            f"{entry.path} has changes that were not read, so it was left alone",
            "`mem sync init` reads them.",
        )
    return data


def _write_file(mirror: Mirror, entry: Entry, revision: str, content: Json) -> None:
    before = _as_last_read(mirror, entry)
    old = parse(entry.path, before) if before else None
    is_branch_own = bool(sight.seen_truth(mirror.db, entry.memory).file)
    file = MirrorFile(
        path=entry.path,
        id=None if entry.memory == mirror.id_for(entry.path) else entry.memory,
        created=old.created if old else tables.created(mirror.db, entry.memory),
        content=content,
        extras=old.extras if old else {},
    )
    data, names = render(file), []
    if before and old and (enough := _confirmations_for(mirror, old, file)) is not None:
        data, names = before, enough  # it says that already, in its own layout
    else:
        if _name_may_hold_a_secret(file, old):
            file = file.replace(path=name_for(entry.memory, content["text"]))
            _as_last_read(mirror, entry._replace(path=file.path))
        _put(mirror, file.path, data)
    if old:
        _set_confirmations(mirror, old, names)
    if before and file.path != entry.path:
        _drop(mirror, entry.path)
    entry = Entry(
        entry.memory, file.path, HERE, mirror.digest_of(file.path, data), revision, content_digest(content)
    )
    with mirror.db.write():
        if is_branch_own:
            keep_for_branch(mirror, entry, revision, content)
        else:
            mirror.keep(entry)


def _confirmations_for(mirror: Mirror, old: MirrorFile, new: MirrorFile) -> list[str] | None:
    """Those with which the file can stay as it is. None if it must be rewritten."""
    if render(old) != render(new.replace(content=new.content | {"anchors": old.content["anchors"]})):
        return None
    names = confirmations.needed(old, new.content["anchors"], mirror.confirmations_of(old.path))
    if old.content["anchors"] != new.content["anchors"] and old.path not in mirror.history.committed:
        return None  # no other branch has it yet
    return names


def _name_may_hold_a_secret(file: MirrorFile, old: MirrorFile | None) -> bool:
    """It was made from words that have since been redacted."""
    said = old.content["text"] if old else ""
    return file.path.endswith(f"-{file.id}.md") and file.content["text"].count(MARKER) > said.count(MARKER)


def _set_confirmations(mirror: Mirror, file: MirrorFile, names: list[str]) -> None:
    present = mirror.confirmations_of(file.path)
    dropped = set(confirmations.of_file(file, present)) - set(names)
    for name in sorted(set(names) - set(present)):
        _put(mirror, f"{CONFIRMED}/{name}", b"")
    for name in dropped:
        files.remove(_plain_path(mirror, f"{CONFIRMED}/{name}"))
    mirror.confirmations[stem_of(file.path)] = sorted({*present, *names} - dropped)


def _put(mirror: Mirror, name: str, data: bytes) -> None:
    path = _plain_path(mirror, name)
    with files.writing(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
    files.write_atomically(path, data, 0o600 if mirror.scope == USER else 0o644)
    mirror.done.written.append(name)


def _drop(mirror: Mirror, name: str) -> None:
    files.remove(os.path.join(mirror.folder, name))
    mirror.done.removed.append(name)


def _remove_file(mirror: Mirror, entry: Entry) -> None:
    if (data := _as_last_read(mirror, entry)) is not None:
        if mirror.confirmations_of(entry.path):
            _set_confirmations(mirror, parse(entry.path, data), [])
        _drop(mirror, entry.path)
    if is_purged(mirror.db, entry.memory):  # the name has its first words
        entry = entry._replace(path=f"{entry.memory}.md")
    with mirror.db.write():
        mirror.keep(entry._replace(presence=DELETED))
