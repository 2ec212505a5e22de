"""The history index: one file in the cache for each clone and store, which its worktrees share.

It holds commits' messages. Of conversations it holds only ids, paths and hashes, and their words are read from the
archive when they are quoted, so that forgetting or redacting one takes effect at once.
"""

from __future__ import annotations

import os
import zlib

import apsw

from memlib.base import files
from memlib.base.errors import StorageError
from memlib.code.index.places import index_root
from memlib.store.connection import Connection, sidecars
from memlib.store.workspace import Workspace

FORMAT = 4  # raise it when the tables change, or what is worked out from a commit or a conversation

SCHEMA = """
-- A commit, or an episode of a conversation.
CREATE TABLE passages (
    n INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,  -- a commit's hash, or the id of an episode's first turn
    session INTEGER,  -- the archive's row; none for a commit
    time TEXT,  -- none until a commit has been read
    kind TEXT NOT NULL DEFAULT '',  -- fix, revert or correction, if it is one of those
    worth REAL NOT NULL DEFAULT 0,  -- how clearly it gives a reason or a rule, up to 1
    files INTEGER NOT NULL DEFAULT 0,  -- how many it changed
    author TEXT,
    message TEXT,
    turns TEXT  -- JSON: the ids of an episode's turns that are worth quoting
);
CREATE INDEX unread_commits ON passages (n) WHERE time IS NULL;
CREATE INDEX passages_by_session ON passages (session) WHERE session IS NOT NULL;
-- The hashed words and names of each passage that is worth anything; see tokens.py.
CREATE VIRTUAL TABLE tokens USING fts5 (text, detail = none, columnsize = 0);
CREATE VIRTUAL TABLE token_counts USING fts5vocab (tokens, row);
-- The words of every commit's message, for `ask` and `search`.
CREATE VIRTUAL TABLE passages_fts USING fts5 (
    text, terms, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER passages_deleted AFTER DELETE ON passages BEGIN
    DELETE FROM tokens WHERE rowid = old.n;
    DELETE FROM passages_fts WHERE rowid = old.n;
END;

-- The files that a passage changed, by their names at the time, with marks of the lines; see lines.py.
CREATE TABLE touches (
    path TEXT,
    passage INTEGER REFERENCES passages ON DELETE CASCADE,
    added BLOB NOT NULL DEFAULT x'',
    removed BLOB NOT NULL DEFAULT x'',
    PRIMARY KEY (path, passage)
) WITHOUT ROWID;
CREATE INDEX touches_by_passage ON touches (passage);
CREATE TABLE renames (
    new TEXT, old TEXT, passage INTEGER REFERENCES passages ON DELETE CASCADE, PRIMARY KEY (new, old, passage)
) WITHOUT ROWID;
CREATE INDEX renames_by_passage ON renames (passage);
-- Files that an episode's shell commands may have written, until the next commit of each shows what changed.
CREATE TABLE shell_writes (
    passage INTEGER REFERENCES passages ON DELETE CASCADE, path TEXT, PRIMARY KEY (passage, path)
) WITHOUT ROWID;

CREATE TABLE heads (n INTEGER PRIMARY KEY, root TEXT NOT NULL UNIQUE, head TEXT, depth TEXT);
CREATE TABLE contained (
    worktree INTEGER REFERENCES heads ON DELETE CASCADE, passage INTEGER, PRIMARY KEY (worktree, passage)
) WITHOUT ROWID;
-- How far each conversation has been read. Its last episode may still grow, so reading resumes at that one's start.
CREATE TABLE sessions_read (n INTEGER PRIMARY KEY, stamp TEXT NOT NULL, resume_after INTEGER NOT NULL);
"""


class HistoryIndex(Connection):
    cure_for_damage = "Delete that file; mem builds it again."
    _durable = False  # it is a cache

    def _configure(self, raw: apsw.Connection) -> None:
        super()._configure(raw)
        raw.execute("PRAGMA secure_delete = ON")


def index_folder(workspace: Workspace) -> str:
    return os.path.join(workspace.paths.cache, "history")


def _tag(name: str) -> str:
    return f"{zlib.crc32(os.fsencode(name)):08x}"


def paths_of_store(workspace: Workspace) -> list[str]:
    ending = f"-{_tag(workspace.db.path)}.db"
    return [path for path in files.listing(index_folder(workspace)) if path.endswith(ending)]


def index_path(workspace: Workspace) -> str:
    clone = workspace.checkout.common_dir if workspace.checkout else index_root(workspace)
    name = f"{_tag(clone)}{_tag(clone[::-1])}-{_tag(workspace.db.path)}.db"
    return os.path.join(index_folder(workspace), name)


def open_index(workspace: Workspace) -> HistoryIndex | None:
    """None if there is no sound one of this release."""
    index = HistoryIndex(index_path(workspace))
    try:
        if os.path.exists(index.path) and index.value("PRAGMA user_version") == FORMAT:
            return index
    except StorageError as error:
        if error.code != "damaged":
            raise
    index.close()
    return None


def create_index(workspace: Workspace) -> HistoryIndex:
    """In place of any that is there. The caller holds its lock."""
    index = HistoryIndex(index_path(workspace))
    files.remove(index.path, *sidecars(index.path))
    index.create_file()
    index.use_wal()
    with index.write():
        index.run(f"{SCHEMA} PRAGMA user_version = {FORMAT}")
    return index
