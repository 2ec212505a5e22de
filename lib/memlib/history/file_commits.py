"""Which commits changed which files, by the names that the files have now."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from memlib.history.passages import MAX_NAMES_OF_A_FILE, VISIBLE, History
from memlib.store.connection import as_list

SWEEP_FILES = 25  # a commit of more is about no one piece of code
# True of a commit `p` that the worktree contains, and that is neither a merge nor a sweep.
ORDINARY = f"p.session IS NULL AND p.files BETWEEN 1 AND {SWEEP_FILES} AND {VISIBLE}"


def commits_of(history: History, path: str, since: int = 0) -> list[int]:
    """The rows of a file's ordinary commits, but for its renames, from the row `since` on, the latest first."""
    rows: set[int] = set()
    for name, until in history.names_of(path).items():
        rows.update(
            history.index.column(
                "SELECT passage FROM touches CROSS JOIN passages p ON p.n = passage"
                f" WHERE path = :path AND passage >= :since AND p.time <= :until AND {ORDINARY}"
                " AND NOT EXISTS (SELECT 1 FROM renames r WHERE r.passage = p.n AND r.new = :path)",
                {"path": name, "since": since, "until": until, "root": history.root},
            )
        )
    return sorted(rows, reverse=True)


def files_of(history: History, rows: Iterable[int]) -> dict[str, set[int]]:
    """Each file that the commits changed, with the rows of those that did."""
    waiting = history.index.rows(
        "SELECT path, passage, passage FROM touches WHERE passage IN (SELECT value FROM json_each(?))",
        (as_list(rows),),
    )
    found: dict[str, set[int]] = defaultdict(set)
    for _ in range(MAX_NAMES_OF_A_FILE):
        renames = _renames(history, {path for path, _, _ in waiting})
        renamed = []
        for path, row, named_at in waiting:
            if later := [(new, row, at) for new, at in renames[path] if at > named_at]:
                renamed.append(later[0])
            else:
                found[path].add(row)
        if not (waiting := renamed):
            break
    return found


def _renames(history: History, paths: set[str]) -> dict[str, list[tuple[str, int]]]:
    """What each was renamed to, and in which row, the earliest first."""
    found = defaultdict(list)
    for old, new, row in history.index.rows(
        "SELECT old, new, passage FROM renames CROSS JOIN passages p ON p.n = passage"
        f" WHERE old IN (SELECT value FROM json_each(:paths)) AND {VISIBLE} ORDER BY passage",
        {"paths": as_list(paths), "root": history.root},
    ):
        found[old].append((new, row))
    return found
