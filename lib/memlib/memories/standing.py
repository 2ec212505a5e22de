"""The memories that matter without a question being asked, and what to say of their branch."""

from __future__ import annotations

from collections.abc import Sequence

from memlib.base import times
from memlib.base.git import TRUNKS
from memlib.memories import reads, sight
from memlib.memories.model import Memory
from memlib.store.connection import as_list
from memlib.store.workspace import Workspace

CANDIDATES = 60  # of each scope
ON_THIS_BRANCH = "(t.branch IS NULL OR t.branch = :branch)"


def candidates(workspace: Workspace, scopes: Sequence[str], branch: str | None) -> list[Memory]:
    """Pins, preferences and this branch's memories; those that proved right; and the newest."""
    sight.look_from(workspace)
    usable = f"{reads.IN_FORCE} AND {ON_THIS_BRANCH}"
    bindings = {"now": times.now(), "branch": branch, "scopes": as_list(scopes)}
    rows = workspace.db.column(
        "SELECT n FROM (SELECT memory, sum(weight) AS support FROM feedback GROUP BY 1) CROSS JOIN memories t"
        f" ON t.id = memory OR t.stands_for = memory WHERE support > 0"
        f" AND t.scope IN (SELECT value FROM json_each(:scopes)) AND {usable}"
        f" ORDER BY support DESC LIMIT {CANDIDATES}",
        bindings,
    )
    for scope in scopes:
        for select in (
            f"SELECT n FROM memories t INDEXED BY memories_that_stand_out WHERE scope = :scope AND {usable}"
            " AND (pinned OR kind = 'preference' OR branch IS NOT NULL) ORDER BY pinned DESC, updated DESC",
            f"SELECT n FROM memories t WHERE scope = :scope AND {usable} ORDER BY updated DESC, n DESC",
        ):
            rows += workspace.db.column(f"{select} LIMIT {CANDIDATES}", bindings | {"scope": scope})
    return list(reads.by_rows(workspace, rows, located=False).values())


def unmerged_notes(workspace: Workspace, memories: Sequence[Memory]) -> dict[str, list[str]]:
    """For each memory, a note if it was learned on another branch whose work is not in this checkout."""
    checkout = workspace.checkout
    notes: dict[str, list[str]] = {memory.id: [] for memory in memories}
    if not checkout:
        return notes
    familiar = (None, checkout.branch(), *TRUNKS)
    elsewhere = [m for m in memories if m.scope.startswith("repo:") and m.source.branch not in familiar]
    unmerged = checkout.unmerged_branches({str(memory.source.branch) for memory in elsewhere})
    return notes | {
        memory.id: [f"learned on unmerged branch {memory.source.branch}"]
        for memory in elsewhere
        if memory.source.branch in unmerged
    }
