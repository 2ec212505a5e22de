"""What is mirrored on this machine, and each worktree's base: its files as they were last read or written."""

from __future__ import annotations

import json
from typing import NamedTuple

from memlib.base.record import Json
from memlib.memories import sight
from memlib.memories.model import PITFALL_MINER
from memlib.store.connection import as_list
from memlib.store.database import Database

HERE, ELSEWHERE, DELETED = "here", "elsewhere", "deleted"
READ, FILE_DELETED = "sync", "sync-forget"  # the actions of the revisions that files cause
COMMITS_KEPT = 500
_SHAREABLE = (
    "SELECT coalesce(stands_for, id) FROM memories t WHERE scope = ? AND state = 'active'"
    f" AND (scope = 'user' OR source ->> 'agent' IS NOT '{PITFALL_MINER}')"
)


class Entry(NamedTuple):
    memory: str
    path: str
    presence: str
    file_digest: str
    revision: str | None
    content_digest: str


def opt_in(db: Database, owner: str, folder: str | None, *, everything: bool) -> None:
    with db.write():
        db.run("REPLACE INTO mirrors VALUES (?, ?, ?)", (owner, folder, everything))


def opt_out(db: Database, owner: str) -> None:
    with db.write():
        db.run("DELETE FROM mirrors WHERE owner = ?", (owner,))


def opted_in(db: Database) -> dict[str, tuple[str | None, bool]]:
    return {owner: (folder, bool(flag)) for owner, folder, flag in db.rows("SELECT * FROM mirrors")}


def entries(db: Database, base: str) -> dict[str, Entry]:
    rows = db.rows(f"SELECT {', '.join(Entry._fields)} FROM mirror_files WHERE base = ?", (base,))
    return {row[0]: Entry._make(row) for row in rows}


def entry_elsewhere(db: Database, memory_id: str) -> Entry | None:
    """What another worktree last knew of the memory's file."""
    rows = db.rows(
        f"SELECT {', '.join(f'f.{name}' for name in Entry._fields)} FROM mirror_files f"
        " LEFT JOIN revisions r ON r.id = f.revision WHERE f.memory = ? ORDER BY r.rowid DESC LIMIT 1",
        (memory_id,),
    )
    return Entry._make(rows[0]) if rows else None


def read_on_a_branch(db: Database, base: str) -> dict[str, str]:
    """The version of each file that was last read as a branch's own, by memory."""
    return dict(
        db.rows(
            "SELECT f.memory, r.source ->> '$.holds.file' AS version FROM memories m INDEXED BY memories_with_truths"
            " CROSS JOIN mirror_files f ON f.base = ? AND f.memory = m.id CROSS JOIN revisions r ON r.id = f.revision"
            " WHERE m.stands_for IS NOT NULL AND version IS NOT NULL",
            (base,),
        )
    )


def keep(db: Database, base: str, entry: Entry) -> None:
    db.run("REPLACE INTO mirror_files VALUES (?, ?, ?, ?, ?, ?, ?)", (base, *entry))


def drop(db: Database, base: str, memory_id: str) -> None:
    db.run("DELETE FROM mirror_files WHERE base = ? AND memory = ?", (base, memory_id))


def last_commit(db: Database, base: str) -> str:
    return db.value("SELECT hash FROM mirror_commits WHERE base = ? ORDER BY n DESC", (base,)) or ""


def commits_read(db: Database, scope: str) -> list[str]:
    return db.column("SELECT DISTINCT hash FROM mirror_commits WHERE scope = ? AND hash != ''", (scope,))


def note_commit(db: Database, scope: str, base: str, commit: str) -> None:
    """Without a `scope` it only says where the worktree stood, and without a `base` only that it was read."""
    db.run("REPLACE INTO mirror_commits (scope, base, hash) VALUES (?, ?, ?)", (scope, base, commit))
    db.run(
        "DELETE FROM mirror_commits WHERE n IN"
        " (SELECT n FROM mirror_commits WHERE base = ? ORDER BY n DESC LIMIT -1 OFFSET ?)",
        (base, COMMITS_KEPT),
    )


def heads(db: Database, memory_ids: list[str]) -> dict[str, tuple[str, Json]]:
    """As they are seen from here."""
    rows = db.rows(
        "SELECT m.id, m.stands_for, r.id, r.content FROM json_each(?) JOIN memories m ON m.id = value"
        " JOIN revisions r ON r.id = m.revision",
        (as_list(memory_ids),),
    )
    found = {}
    for memory_id, has_truths, revision, content in rows:
        if has_truths:
            seen = sight.seen_truth(db, memory_id)
            found[memory_id] = seen.current["id"], seen.content
        else:
            found[memory_id] = revision, json.loads(content)
    return found


def forgotten_with_file(db: Database, memory_id: str) -> list[str]:
    """The revisions at which the memory was forgotten because its file was deleted."""
    return db.column("SELECT id FROM revisions WHERE memory = ? AND action = ?", (memory_id, FILE_DELETED))


def active_ids(db: Database, scope: str, among: list[str] | None = None) -> list[str]:
    """Less the pitfalls, which come from one person's conversations and are shared only by name."""
    if among is None:
        return db.column(f"{_SHAREABLE} AND {sight.SEEN}", (scope,))
    test = "(id IN (SELECT value FROM json_each(?2)) OR stands_for IN (SELECT value FROM json_each(?2)))"
    return db.column(f"{_SHAREABLE} AND CASE WHEN {test} THEN {sight.SEEN} END", (scope, as_list(among)))


def never_written(db: Database, scope: str) -> list[str]:
    sql = (
        f"SELECT id FROM memories WHERE scope = ? AND {sight.OWN_ROW} EXCEPT SELECT memory FROM mirror_files"
    )
    ids = db.column(sql, (scope,))
    return active_ids(db, scope, ids) if ids else []


def known_by_path(db: Database, scope: str) -> dict[str, str]:
    """The ids that were made for files without one, in any worktree."""
    sql = "SELECT path, memory FROM mirror_files WHERE instr(base, ?) = 1 AND memory GLOB 'f???????????'"
    return dict(db.rows(sql, (f"{scope} ",)))


def known_paths(db: Database, scope: str | None) -> set[str]:
    """Of the files that were read or written in any of the repository's worktrees."""
    return set(db.column("SELECT path FROM mirror_files WHERE instr(base, ?) = 1", (f"{scope} ",)))


def changed_since(db: Database, scope: str, sequence: int) -> list[str]:
    """With those that have left the scope, but have a file."""
    return db.column(
        "SELECT id FROM memories INDEXED BY memories_by_sequence WHERE sequence > ?"
        f" AND {sight.OWN_ROW} AND (scope = ? OR id IN (SELECT memory FROM mirror_files))",
        (sequence, scope),
    )


def note_untold(db: Database, forgotten: list[str]) -> None:
    """Nobody watches the worker, so the user hears of these at the next session's start."""
    with db.write():
        db.run_many("INSERT OR IGNORE INTO mirror_untold VALUES (?)", [(each,) for each in forgotten])


def take_untold(db: Database) -> list[str]:
    if not db.value("SELECT 1 FROM mirror_untold LIMIT 1"):
        return []
    with db.write():
        return db.column("DELETE FROM mirror_untold RETURNING memory")


def created(db: Database, memory_id: str) -> str | None:
    time: str | None = db.value("SELECT created FROM memories WHERE id = ?", (memory_id,))
    return time


def rewrite_at_next_sync(db: Database, memory_id: str) -> None:
    """A file that was written by hand lacks the fingerprints which show that its memory was confirmed."""
    with db.write():
        db.run("UPDATE mirror_files SET content_digest = '' WHERE memory = ?", (memory_id,))
