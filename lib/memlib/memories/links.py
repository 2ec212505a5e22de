"""Links between memories, and walking them."""

from __future__ import annotations

from memlib.base import times
from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.memories import reads
from memlib.memories.model import Graph, Link, Revision
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.workspace import Workspace


def set_link(db: Database, link: Link, *, removed: bool = False) -> None:
    if link.from_ == link.to:
        raise InvalidInputError("a memory cannot be linked to itself")
    db.run(
        "INSERT INTO links VALUES (?1, ?2, ?3, ?4, ?5)"
        f" ON CONFLICT DO UPDATE SET updated = {times.sql_after('updated', '?4')}, removed = ?5",
        (link.from_, link.to, link.kind, times.now(), removed),
    )


def links_of(db: Database, memory_ids: list[str], kind: str | None = None) -> list[Link]:
    """The links that start or end at any of these memories."""
    rows = db.rows(
        "SELECT origin, target, kind FROM links WHERE NOT removed AND kind = coalesce(?2, kind)"
        " AND (origin IN (SELECT value FROM json_each(?1)) OR target IN (SELECT value FROM json_each(?1)))"
        " ORDER BY updated, origin, target",
        (as_list(memory_ids), kind),
    )
    return [Link(from_=origin, to=target, kind=kind) for origin, target, kind in rows]


def _walk(db: Database, start: str, depth: int | None, kind: str | None) -> tuple[list[str], list[Link]]:
    reached, frontier = {start: 0}, [start]
    links: dict[Link, None] = {}
    while frontier and (depth is None or reached[frontier[0]] < depth):
        step, distance = links_of(db, frontier, kind), reached[frontier[0]] + 1
        links |= dict.fromkeys(step)
        frontier = list(
            dict.fromkeys(end for link in step for end in (link.from_, link.to) if end not in reached)
        )
        reached |= dict.fromkeys(frontier, distance)
    return list(reached), list(links)


def graph(workspace: Workspace, name: str, depth: int) -> Graph:
    root = reads.resolve_id(workspace.db, name)
    ids, links = _walk(workspace.db, root, depth, None)
    return Graph(root=root, nodes=[reads.get(workspace, memory_id) for memory_id in ids], links=links)


def history(db: Database, name: str) -> list[Revision]:
    """The revisions of a memory and of all that it superseded or was superseded by, oldest first."""
    chain, _ = _walk(db, reads.resolve_id(db, name), None, "supersedes")
    return reads.revisions(db, chain)


def receive(db: Database, row: Json) -> None:
    """Store a link as the merge with another store has settled it."""
    db.run(
        "INSERT INTO links (origin, target, kind, updated, removed)"
        " VALUES (:origin, :target, :kind, :updated, :removed)"
        " ON CONFLICT DO UPDATE SET updated = :updated, removed = :removed",
        row,
    )
