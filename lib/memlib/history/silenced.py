"""Passages that someone called irrelevant. This is kept in the store, since the index is rebuilt at will."""

from __future__ import annotations

from collections.abc import Iterable

from memlib.base import times
from memlib.base.errors import NotFoundError
from memlib.base.record import Record
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.workspace import Workspace


class Silenced(Record):
    id: str  # of a commit or a turn
    silenced: bool


def passage_id(workspace: Workspace, name: str) -> str | None:
    """In full, if `name` is a turn's or a commit's."""
    from memlib.history.model import commit_with_id
    from memlib.sessions.reads import turn_in_context

    if turns := turn_in_context(workspace.db, name, reach=0):
        return turns[0].id
    commit = commit_with_id(workspace, name)
    return commit.id if commit else None


def set_silenced(workspace: Workspace, name: str, silenced: bool) -> Silenced:
    db = workspace.db
    if not (found := passage_id(workspace, name)):
        raise NotFoundError(
            f"there is no commit or turn {name[:80]!r} here", "`mem log` shows what was quoted."
        )
    with db.write():
        if silenced:
            db.run("REPLACE INTO silenced_passages VALUES (?, ?)", (found, times.now()))
        else:
            db.run("DELETE FROM silenced_passages WHERE id = ?", (found,))
    return Silenced(id=found, silenced=silenced)


def describe(done: Silenced) -> str:
    return (
        f"{done.id} will not be quoted again; `up` undoes that"
        if done.silenced
        else f"{done.id} may be quoted"
    )


def any_silenced(db: Database, ids: Iterable[str]) -> bool:
    sql = "SELECT 1 FROM silenced_passages WHERE id IN (SELECT value FROM json_each(?))"
    return bool(db.value(sql, (as_list(ids),)))
