"""What ranking asks of an index, beyond matching words."""

from __future__ import annotations

from collections.abc import Sequence

from memlib.store.connection import Connection


def rows_with_name_words(db: Connection, expressions: Sequence[str], limit: int) -> list[int]:
    """The pieces that best match any of these FTS5 phrases by their own name and their file's."""
    if not expressions:
        return []
    sql = "SELECT rowid FROM chunks_fts WHERE chunks_fts MATCH ? ORDER BY rank LIMIT ?"
    return db.column(sql, (f"names : ({' OR '.join(expressions)})", limit))


def rows_defining(db: Connection, name: str, limit: int) -> list[int]:
    return db.column("SELECT n FROM chunks WHERE owner = ? AND defines IS NOT NULL LIMIT ?", (name, limit))


def rows_opening_files(db: Connection, path_end: str, limit: int) -> list[int]:
    """The first piece of each file whose path ends with these whole components."""
    return db.column(
        "SELECT n, min(line) FROM chunks WHERE substr('/' || path, -length(:end)) = :end"
        " GROUP BY path ORDER BY length(path) LIMIT :limit",
        {"end": f"/{path_end}", "limit": limit},
    )


def text_at(db: Connection, path: str, line: int) -> str | None:
    sql = "SELECT text FROM chunks WHERE path = ? AND line <= ? ORDER BY line DESC LIMIT 1"
    text: str | None = db.value(sql, (path, line))
    return text
