"""A memory's revisions as a tree, which forks where two copies were edited apart."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence

from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.memories import truths
from memlib.store.connection import Connection, as_list

FIELDS = ("id", "parent", "action", "time", "source", "content")


def stored(db: Connection, memory_id: str) -> dict[str, Json]:
    """A memory's revisions, by id."""
    rows = db.rows(f"SELECT {', '.join(FIELDS)} FROM revisions WHERE memory = ?", (memory_id,))
    return {
        row[0]: dict(zip(FIELDS, (*row[:4], json.loads(row[4]), json.loads(row[5])), strict=True))
        for row in rows
    }


def in_order(revisions: dict[str, Json]) -> list[Json]:
    """The first revision first, and the current one last: that of the line which was edited most recently.

    A revision always ranks above its parent, so a slow clock cannot undo an edit.
    """
    children = defaultdict(list)
    for revision in revisions.values():
        children[revision["parent"]].append(revision)
    ranks = [(root["time"], 0, root["id"]) for root in children[None]]
    for time, depth, parent in ranks:  # it grows as it is read
        ranks += [(max(time, child["time"]), depth + 1, child["id"]) for child in children[parent]]
    if len(ranks) < len(revisions):
        adrift = min(revisions.keys() - {rank[2] for rank in ranks})
        raise InvalidInputError(f"the history before the revision {adrift} is missing", "Export it again.")
    return [revisions[rank[2]] for rank in sorted(ranks)]


def _line(revisions: dict[str, Json], tip: Json) -> set[str]:
    line = {tip["id"]}
    while tip["parent"]:
        tip = revisions[tip["parent"]]
        line.add(tip["id"])
    return line


def contests(revisions: dict[str, Json]) -> list[list[Json]]:
    """The last revision of each line, for each truth with concurrent edits. Those for other code do not compete."""
    found = []
    for truth in truths.live(in_order(revisions)):
        ends: list[Json] = []
        behind: set[str] = set()
        for revision in reversed(truth.revisions):
            if revision["id"] not in behind:
                ends.insert(0, revision)
                behind |= _line(revisions, revision)
        if not truth.file and _lost(revisions, ends):
            found.append(ends)
    return found


def losers(revisions: dict[str, Json]) -> list[Json]:
    """The edits that lost to a concurrent one, and that the winning line has not made as well."""
    return [tip for ends in contests(revisions) for tip in _lost(revisions, ends)]


def _lost(revisions: dict[str, Json], ends: list[Json]) -> list[Json]:
    *others, current = ends
    winning = _line(revisions, current)
    return [
        tip
        for tip in others
        if all(revisions[each]["content"] != tip["content"] for each in winning - _line(revisions, tip))
    ]


def forked(db: Connection, scopes: Sequence[str]) -> list[str]:
    """The memories that were ever edited in two places at once."""
    return db.column(
        "SELECT id FROM memories WHERE +scope IN (SELECT value FROM json_each(?))"
        " AND id IN (SELECT memory FROM revisions GROUP BY memory, parent HAVING count(*) > 1) ORDER BY n",
        (as_list(scopes),),
    )


def is_purged(db: Connection, memory_id: str) -> bool:
    return bool(db.value("SELECT 1 FROM tombstones WHERE id = ?", (memory_id,)))


def is_known(db: Connection, memory_id: str) -> bool:
    """Whether the memory is here in any state, or was purged."""
    return bool(db.value("SELECT 1 FROM memories WHERE id = ?", (memory_id,))) or is_purged(db, memory_id)
