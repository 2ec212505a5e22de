"""Finding a file or symbol of the index by part of its name."""

from __future__ import annotations

from memlib.app.code.queries import answer
from memlib.base.record import Record
from memlib.base.text import storable
from memlib.code.index.access import CodeIndex
from memlib.memories.filters import Filters, memory_corpus
from memlib.memories.scopes import require_checkout, visible_scopes
from memlib.store.connection import as_list
from memlib.store.workspace import Workspace

# The closest names first: the whole name, then the shortest. A file's name is what follows its last slash.
_NAMED = """
SELECT symbol, kind, path, line FROM (
    SELECT path AS symbol, 'file' AS kind, path, 1 AS line,
        replace(path, rtrim(path, replace(path, '/', '')), '') AS name
    FROM files WHERE instr(lower(path), ?1)
    UNION ALL SELECT symbol, kind, path, line, name FROM symbols
    WHERE instr(lower(substr(symbol, length(path) + 3)), ?1) OR lower(symbol) = ?1
) ORDER BY lower(symbol) != ?1, kind = 'heading', lower(name) != ?1, NOT instr(lower(name), ?1),
    length(name), symbol LIMIT ?2
"""
_INDEXED = """
SELECT f.path, 'file', f.path, 1 FROM json_each(?) CROSS JOIN files f ON f.path = value ORDER BY key LIMIT ?
"""
_MOST_IMPORTED = """
SELECT path, 'file', path, 1 FROM files ORDER BY (
    SELECT count(*) FROM edges WHERE target >= path AND target < path || ':;' AND kind = 'imports'
) DESC, path LIMIT ?
"""


class CodePlace(Record):
    symbol: str
    kind: str  # `file` for a file
    path: str
    line: int
    memories: int  # that are anchored to it; for a file, also to its symbols


def _folded(text: str) -> str:
    """As SQLite's `lower` does it, which leaves all but ASCII letters alone."""
    return text.encode().lower().decode()


def find_places(workspace: Workspace, text: str, limit: int) -> list[CodePlace]:
    require_checkout(workspace)
    active = memory_corpus(workspace, Filters(visible_scopes(workspace)))

    def counted(column: str) -> dict[str, int]:
        sql = (
            f"SELECT a.{column}, count(DISTINCT a.memory) FROM anchors a CROSS JOIN memories t ON t.n = a.memory"
            f" WHERE {active.condition} GROUP BY 1 ORDER BY 2 DESC, 1"
        )
        return dict(workspace.db.rows(sql, active.bindings))

    wanted, by_file = _folded(storable(text).strip()), counted("path")
    counts = counted("target") | by_file if wanted else by_file

    def find(index: CodeIndex) -> list[CodePlace]:
        if wanted:
            rows = index.db.rows(_NAMED, (wanted, limit))
        elif len(rows := index.db.rows(_INDEXED, (as_list(by_file), limit))) < limit:
            rows = list(dict.fromkeys(rows + index.db.rows(_MOST_IMPORTED, (limit,))))[:limit]
        return [
            CodePlace(symbol=symbol, kind=kind, path=path, line=line, memories=counts.get(symbol, 0))
            for symbol, kind, path, line in rows
        ]

    return answer(workspace, find)
