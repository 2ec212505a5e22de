"""Erasing memories for good."""

from __future__ import annotations

from collections.abc import Sequence

from memlib.base import times
from memlib.base.errors import StorageError
from memlib.base.ids import text_key
from memlib.base.record import Json
from memlib.embed.vectors import erase_vectors
from memlib.memories import cues, links, reads
from memlib.memories.model import Purged
from memlib.store import activity
from memlib.store.backups import backup_lock, list_backups, opened
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.workspace import Workspace


def purge(workspace: Workspace, names: Sequence[str]) -> list[Purged]:
    """Remove memories with their revisions, links, index entries and vectors. A tombstone keeps each id."""
    db = workspace.db
    ids = list(dict.fromkeys(reads.resolve_id(db, name) for name in names))
    with db.write():
        derived = [link for link in links.links_of(db, ids, "derived_from") if link.from_ not in ids]
        revisions = reads.revisions(db, ids)
        keys = {text_key(revision.text) for revision in revisions}
        trigger_keys = {text_key(trigger) for revision in revisions for trigger in revision.when}
        vector_keys = keys | trigger_keys | cues.keys_ever_held(db, ids)
        db.run_many("DELETE FROM memories WHERE id = ?", [(memory_id,) for memory_id in ids])
        db.run_many("REPLACE INTO tombstones VALUES (?, ?)", [(memory_id, times.now()) for memory_id in ids])
        activity.erase_mentions(db, ids)
        db.compact_index("memories_fts")
        sql = "SELECT DISTINCT coalesce(stands_for, id) FROM memories WHERE text_key = ?"
        twins = {key: db.column(sql, (key,)) for key in keys}
        sql = "SELECT text_key FROM triggers UNION SELECT text_key FROM memories UNION SELECT cued_key FROM memories"
        unused = vector_keys - set(db.column(sql))
    for link in derived:
        workspace.warn(f"{link.from_} was derived from {link.to}, and was not purged")
    for twin in (memory_id for same in twins.values() for memory_id in same):
        workspace.warn(f"{twin} has the same text, and was not purged")
    try:
        if not db.scrub():
            workspace.warn("old pages stay in the database's log until other sessions finish reading")
        erase_vectors(workspace, list(unused))
    except StorageError as error:
        workspace.warn(f"purged, but traces may remain until `mem reindex` succeeds: {error.message}")
    with backup_lock(db.path):  # a backup that is under way holds the text too
        held = {backup.path: _held_in(db, backup.path, ids) for backup in list_backups(db.path)}
    return [Purged(id=each, backups=[path for path in held if each in held[path]]) for each in ids]


def _held_in(db: Database, backup: str, ids: list[str]) -> list[str]:
    """One that cannot be read may hold them all."""
    sql = "SELECT id FROM memories WHERE id IN (SELECT value FROM json_each(?))"
    try:
        with opened(db.path, backup) as copy:
            return copy.column(sql, (as_list(ids),))
    except StorageError:
        return ids


def receive_tombstone(db: Database, row: Json) -> None:
    """Store a tombstone as the merge with another store has settled it."""
    db.run(
        "INSERT INTO tombstones (id, time) VALUES (:id, :time) ON CONFLICT DO UPDATE SET time = :time", row
    )
