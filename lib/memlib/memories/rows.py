"""Reading whole scopes, where a full `Memory` for each row would cost too much."""

from __future__ import annotations

from typing import NamedTuple

from memlib.memories import sight
from memlib.store.database import Database
from memlib.store.workspace import Workspace


class Row(NamedTuple):
    id: str
    revision: str
    scope: str
    pinned: bool
    branch: str | None
    expires: str | None
    updated: str
    text_key: int
    text: str

    def is_in_force(self, now: str) -> bool:
        return not self.expires or self.expires > now


def active_rows(workspace: Workspace, scope: str) -> list[Row]:
    """Oldest first, with the expired ones."""
    sql = (
        f"SELECT stands_for, {', '.join(Row._fields)} FROM memories WHERE scope = ? AND state = 'active'"
        " ORDER BY created, n"
    )
    sight.look_from(workspace)
    db, found = workspace.db, []
    for stands_for, *fields in db.rows(sql, (scope,)):
        row = Row._make(fields)
        if not stands_for:
            found.append(row)
        elif sight.is_seen(db, stands_for, row.revision):
            found.append(row._replace(id=stands_for, revision=sight.seen_truth(db, stands_for).current["id"]))
    return found


def last_uses(db: Database) -> dict[str, str]:
    """When each memory was last found, injected or said to be right."""
    return dict(
        db.rows(
            "SELECT memory, max(time) FROM (SELECT memory, time FROM uses"
            " UNION ALL SELECT value, time FROM activity, json_each(ids)"
            " UNION ALL SELECT memory, time FROM feedback WHERE weight > 0) GROUP BY 1"
        )
    )
