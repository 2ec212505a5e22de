"""The database of one worktree's index."""

from __future__ import annotations

import marshal
import os
import zlib
from functools import cache
from typing import Any

import apsw

from memlib.base.errors import StorageError
from memlib.base.version import __version__
from memlib.code.facts import GUESS
from memlib.store.connection import Connection

FORMAT = 6  # raise it when these tables, or the choice of files to skip, change
_PAGE_BYTES = 16_384  # fewer writes and splits, and most chunks fit in one

SCHEMA = """
CREATE TABLE state (key TEXT PRIMARY KEY, value BLOB NOT NULL);
-- Every file that was listed. One that was read has a digest; one that was not has the reason.
CREATE TABLE listed (path TEXT PRIMARY KEY, digest BLOB, skipped TEXT) WITHOUT ROWID;
CREATE TABLE files (path TEXT PRIMARY KEY, language TEXT, gist TEXT);
CREATE INDEX files_by_gist ON files (gist);
CREATE TABLE symbols (
    symbol TEXT PRIMARY KEY, path TEXT NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL,
    line INTEGER NOT NULL, end_line INTEGER NOT NULL, signature TEXT NOT NULL, doc TEXT NOT NULL,
    gist TEXT NOT NULL
);
CREATE TABLE parses (path TEXT PRIMARY KEY, exports BLOB NOT NULL, rest BLOB NOT NULL);
CREATE TABLE exported (key TEXT, path TEXT, PRIMARY KEY (key, path)) WITHOUT ROWID;
-- The checksums of what resolving each file asked of the project.
CREATE TABLE asked (path TEXT PRIMARY KEY, questions BLOB NOT NULL);
CREATE TABLE edges (
    origin TEXT, target TEXT, kind TEXT, confidence REAL NOT NULL, line INTEGER NOT NULL,
    PRIMARY KEY (origin, target, kind)
) WITHOUT ROWID;
"""
# Quicker to make once the tables are full, and a first build has no use for them.
SYMBOL_INDEXES = """
CREATE INDEX IF NOT EXISTS symbols_by_name ON symbols (name);
CREATE INDEX IF NOT EXISTS symbols_by_path ON symbols (path);
CREATE INDEX IF NOT EXISTS symbols_by_gist ON symbols (gist);
"""
EDGE_INDEXES = f"""
CREATE INDEX IF NOT EXISTS edges_by_target ON edges (target);
CREATE INDEX IF NOT EXISTS guessed_edges ON edges (confidence) WHERE confidence < {GUESS};
"""


class IndexDatabase(Connection):
    cure_for_damage = "Run `mem index --rebuild`."

    def _configure(self, raw: apsw.Connection) -> None:
        self._durable = False  # it is a cache
        super()._configure(raw)

    def state(self, key: str) -> Any:
        stored = self.value("SELECT value FROM state WHERE key = ?", (key,))
        return None if stored is None else self.unpack(stored)

    def set_state(self, key: str, value: Any) -> None:
        self.run("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, marshal.dumps(value)))

    def unpack(self, stored: bytes) -> Any:
        try:
            return marshal.loads(stored)
        except (EOFError, ValueError, TypeError) as error:
            raise self.damaged(error) from None

    def create_tables(self) -> None:
        from memlib.code.index import chunks

        self.run(f"PRAGMA page_size = {_PAGE_BYTES}")
        self.run(SCHEMA)
        self.run(chunks.SCHEMA)
        self.run(f"PRAGMA user_version = {current_version()}")

    def is_current(self) -> bool:
        """Only an index last written by another installation is worth importing the parser for."""
        version = self.value("PRAGMA user_version")
        return bool(
            version and (self.state("installation") == installation() or version == current_version())
        )


def open_current(path: str) -> IndexDatabase | None:
    """None if the file is missing, is not a database, or was made by another release."""
    if not os.path.exists(path):
        return None
    db = IndexDatabase(path)
    try:
        if db.is_current():
            return db
    except StorageError as error:
        if error.code != "damaged" and os.path.exists(path):
            raise
    db.close()
    return None


@cache
def installation() -> tuple[object, ...]:
    """Identifies this copy of the modules that `current_version` depends on."""
    folder = os.path.dirname(__file__)
    names = ("tables.py", "chunks.py", "../parse/parser.py")
    found = [os.stat(os.path.join(folder, name)) for name in names]
    return (__version__, folder, *((each.st_size, each.st_ctime_ns) for each in found))


def current_version() -> int:
    """Changes with anything that would make a fresh index differ from a stored one."""
    from memlib.code.index import chunks
    from memlib.code.parse import parser

    parts = (FORMAT, __version__, marshal.version, parser.PARSER_VERSION, SCHEMA, chunks.SCHEMA)
    return zlib.crc32(repr(parts).encode()) >> 1 or 1
