"""Replacing memories, now or once the user agrees. Until then, a `contradicts` link marks what would go."""

from __future__ import annotations

from collections.abc import Sequence

from memlib.base.errors import InvalidInputError
from memlib.memories import links, table
from memlib.memories.model import Link
from memlib.memories.reads import resolve_id
from memlib.memories.writes import changing
from memlib.store.database import Database
from memlib.store.workspace import Workspace
from memlib.upkeep.consolidation import merges

LIVE = ("active", "proposed")


def replace(db: Database, memory_id: str, old_ids: Sequence[str], source: str) -> list[str]:
    """Returns those that were superseded. What holds in one project does not overturn what holds in all."""
    new, superseded = table.head(db, memory_id)[1], []
    for old_id in (each for each in old_ids if each != memory_id):
        old, pending = table.head(db, old_id)[1], Link(from_=memory_id, to=old_id, kind="contradicts")
        if old["state"] not in LIVE:
            continue
        if new["state"] != "active" or new["scope"] != old["scope"]:
            links.set_link(db, pending)
            continue
        if pending in links.links_of(db, [memory_id], pending.kind):
            links.set_link(db, pending, removed=True)
        links.set_link(db, pending.replace(kind="supersedes"))
        table.revise(db, old_id, "supersede", {"state": "superseded"}, source)
        if old["pinned"]:
            table.revise(db, memory_id, "edit", {"pinned": True}, source)
        superseded.append(old_id)
    return superseded


def confirm(workspace: Workspace, name: str) -> str:
    db = workspace.db
    memory_id = resolve_id(db, name)
    with changing(workspace) as source:
        state = table.head(db, memory_id)[1]["state"]
        if state not in LIVE:
            raise InvalidInputError(f"{memory_id} is {state}, not proposed", "`mem restore` brings it back.")
        if state == "proposed" and merges.sources_of(db, memory_id):
            merges.approve(db, memory_id, source)
        elif state == "proposed":
            table.revise(db, memory_id, "confirm", {"state": "active"}, source)
            marked = links.links_of(db, [memory_id], "contradicts")
            replace(db, memory_id, [link.to for link in marked if link.from_ == memory_id], source)
    return memory_id
