"""The memories that are about a file or a symbol."""

from __future__ import annotations

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase

from memlib.base import times
from memlib.memories import reads
from memlib.memories.anchors.status import STALE
from memlib.memories.anchors.worktree import Worktree
from memlib.memories.model import Memory
from memlib.memories.scopes import visible_scopes
from memlib.memories.standing import ON_THIS_BRANCH
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.workspace import Workspace

MAX_MEMORIES = 200
SYMBOL, FILE, AREA = range(3)  # how closely an anchor points at a file


def has_anchors(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM anchors LIMIT 1"))


def closeness(target: str, path: str) -> int | None:
    """None if the target has nothing to do with the file."""
    place, _, name = target.partition("::")
    if place == path:
        return SYMBOL if name else FILE
    if place.endswith("/") and not any(sign in place for sign in "*?["):
        return AREA if place == "./" or path.startswith(place) else None
    patterns = (place, place.replace("**/", ""))
    return (
        AREA
        if any(fnmatchcase(path if "/" in place else os.path.basename(path), each) for each in patterns)
        else None
    )


def is_stale_in(memory: Memory, path: str) -> bool:
    """Whether it is this file that has made it stale."""
    return any(each.status in STALE and closeness(each.target, path) is not None for each in memory.about)


def rows_about(db: Database, paths: Iterable[str]) -> set[int]:
    """By the paths as they were stored, and leaving out folders and globs."""
    return set(
        db.column(
            "SELECT memory FROM anchors WHERE path IN (SELECT value FROM json_each(?))", (as_list(paths),)
        )
    )


def rows_around(db: Database, path: str) -> set[int]:
    """Like `rows_about`, with the folders and globs that hold the file."""
    areas = db.column("SELECT DISTINCT path FROM anchors WHERE is_area")
    return rows_about(db, [path, *(area for area in areas if closeness(area, path) is not None)])


def memories_about(workspace: Workspace, path: str, symbol: str | None = None) -> list[Memory]:
    """Those about symbols first, then the file, then its folders. With `symbol`, not those about other symbols."""
    if not workspace.checkout or not has_anchors(workspace.db):
        return []
    db, tree = workspace.db, Worktree(workspace, workspace.checkout)
    rows = rows_around(db, path)
    if contents := tree.contents(path):  # what has moved here is stored under its old path
        marks = [*contents.fingerprints(), *(span.fingerprint for span in contents.spans.values())]
        sql = (
            "SELECT memory FROM anchors WHERE fingerprint IN (SELECT value FROM json_each(?1))"
            " OR name IN (SELECT value FROM json_each(?2))"
        )
        rows.update(db.column(sql, (as_list(marks), as_list(contents.spans))))
    bindings = {
        "rows": as_list(rows),
        "scopes": as_list(visible_scopes(workspace)),
        "branch": workspace.checkout.branch(),
        "now": times.now(),
    }
    clauses = (
        "WHERE n IN (SELECT value FROM json_each(:rows)) AND +scope IN (SELECT value FROM json_each(:scopes))"
        f" AND {reads.IN_FORCE} AND {ON_THIS_BRANCH} ORDER BY updated DESC LIMIT {MAX_MEMORIES}"
    )
    name = symbol and symbol.rpartition("::")[2]
    ranked = []
    for _, memory in reads.select(workspace, clauses, bindings):
        ranks = [
            closeness(each.target, path)
            for each in memory.about
            if _concerns(each.target.partition("::")[2], name)
        ]
        if found := [rank for rank in ranks if rank is not None]:
            ranked.append((min(found), memory))
    return [memory for _, memory in sorted(ranked, key=lambda pair: pair[0])]


def _concerns(anchored: str, asked: str | None) -> bool:
    """A class and its members concern each other."""
    return (
        not anchored
        or not asked
        or f"{asked}.".startswith(f"{anchored}.")
        or anchored.startswith(f"{asked}.")
    )
