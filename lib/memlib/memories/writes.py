"""Saving and changing memories."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from memlib.base.errors import ConflictError, InvalidInputError, NotFoundError
from memlib.base.record import Json
from memlib.base.text import choice, one_line
from memlib.embed.feed import request_embedding
from memlib.memories import cues, learned, lineage, links, repositories, sight, table
from memlib.memories.model import DEFAULTS, LINK_KINDS, MAX_ITEMS, Link
from memlib.memories.reads import resolve_id
from memlib.memories.scopes import scope_to_write
from memlib.memories.shortcuts import needs_approval
from memlib.store import jobs
from memlib.store.database import Database
from memlib.store.workspace import Workspace


@contextmanager
def changing(workspace: Workspace) -> Iterator[str]:
    """A transaction that also queues the work which follows from a change. Yields the writer's source."""
    source = table.current_source(workspace)
    sight.look_from(workspace)
    db = workspace.db
    with db.write():
        sequence = db.value("SELECT value FROM meta WHERE key = 'sequence'")
        yield source
        request_embedding(workspace)
        jobs.enqueue_daily(db, workspace.config)
    if workspace.after_save and not db.raw.in_transaction:
        workspace.after_save(workspace, sequence)


def _held(before: Json, changes: Json) -> Json:
    """The changes, and a return to `proposed` if they make or widen a shortcut."""
    after = before | changes
    reworded = any(after[name] != before[name] for name in ("text", "kind", "when"))
    return changes | {"state": "proposed"} if reworded and needs_approval(after) else changes


def save(
    db: Database, fields: Json, source: str, *, action: str = "add", created: str | None = None
) -> tuple[str, bool]:
    """The memory's id, and whether it was there already. A repeat adds its tags, triggers and the like."""
    content = DEFAULTS | fields
    if not content["scope"].startswith("repo:"):  # a word that happens to name something in this one
        content["anchors"] = [anchor for anchor in content["anchors"] if not anchor.get("auto")]
    if "state" not in fields and needs_approval(content) and not table.find_same(db, content):
        content["state"] = "proposed"
    if not (memory_id := table.find_same(db, content)):
        return table.insert(db, content, source, action=action, created=created), False
    _, before = table.head(db, memory_id)
    changes = {name: fields[name] for name in ("kind", "pinned", "expires") if fields.get(name)}
    for name in ("tags", "when"):
        changes[name] = before[name] + [item for item in content[name] if item not in before[name]]
        if len(changes[name]) > max(MAX_ITEMS, len(before[name])):
            raise InvalidInputError(
                f"{memory_id} has this text already, and its `{name}` would be over {MAX_ITEMS} items",
                f"Replace them with `mem edit {memory_id}`.",
                code="too_large",
            )
    changes["cues"] = cues.joined(cues.of(content), cues.of(before))
    # Saying it again with `--about` confirms it. An automatic anchor only fills a gap.
    explicit = {anchor["target"]: anchor for anchor in content["anchors"] if not anchor.get("auto")}
    known = {anchor["target"]: anchor for anchor in before["anchors"] or content["anchors"]}
    changes["anchors"] = list((known | explicit).values())
    table.revise(db, memory_id, "edit", _held(before, changes), source)
    return memory_id, True


def add(workspace: Workspace, fields: Json, scope: str | None, supersedes: Sequence[str]) -> tuple[str, bool]:
    db = workspace.db
    if not scope and supersedes:  # a correction belongs where the mistake was
        scope = table.head(db, resolve_id(db, supersedes[0]))[1]["scope"]
    fields = fields | {"scope": scope_to_write(workspace, scope)}
    with changing(workspace) as source:
        memory_id, existing = save(db, fields, source)
        # A proposal replaces nothing until it is confirmed.
        kind = "contradicts" if table.head(db, memory_id)[1]["state"] == "proposed" else "supersedes"
        for old in {resolve_id(db, name) for name in supersedes} - {memory_id}:
            _link(db, Link(from_=memory_id, to=old, kind=kind), source)
        if failed := table.find_same(db, DEFAULTS | fields | {"state": "quarantined"}):
            workspace.warn(f"{failed} said the same, and was quarantined because it kept failing")
    return memory_id, existing


def change(
    workspace: Workspace, name: str, action: str, changes: Json, if_revision: str | None = None
) -> str:
    db = workspace.db
    resolve_id(db, name)  # an unknown id must not create a database
    with changing(workspace) as source:
        memory_id = resolve_id(db, name)
        revision, before = table.head(db, memory_id)
        if if_revision is not None and str(if_revision).strip().lower() != revision:
            raise ConflictError(
                f"{memory_id} is at revision {revision}, not {if_revision}: another writer came first",
                "Read it again, then repeat the change.",
            )
        table.revise(db, memory_id, action, _held(before, changes), source)
        if changes.get("cues") == []:
            learned.drop_of_memory(db, memory_id)
    return memory_id


def revert(workspace: Workspace, name: str, revision: str) -> str:
    """Give a memory the content of one of its revisions, as a new one. It stays in its scope."""
    db = workspace.db
    memory_id = resolve_id(db, name)
    with changing(workspace) as source:
        _, before = table.head(db, memory_id)
        content = DEFAULTS | cues.spelt_out(_revision_named(db, memory_id, revision)["content"])
        state = "proposed" if before["state"] == "proposed" else "active"  # only `confirm` approves
        changes = content | {"scope": before["scope"], "state": state}
        table.revise(db, memory_id, "restore", _held(before, changes), source)
    return memory_id


def _revision_named(db: Database, memory_id: str, name: str) -> Json:
    """By its id, or the start of it."""
    start, revisions = name.strip().lower(), lineage.stored(db, memory_id)
    found = (
        [start] if start in revisions else [each for each in revisions if start and each.startswith(start)]
    )
    hint = f"`mem history {memory_id}` lists them."
    if not found:
        raise NotFoundError(f"{memory_id} has no revision {one_line(name, 40)!r}", hint)
    if len(found) > 1:
        raise InvalidInputError(f"several revisions of {memory_id} start with {start!r}", hint)
    return revisions[found[0]]


def _link(db: Database, link: Link, source: str) -> None:
    links.set_link(db, link)
    if link.kind == "supersedes":
        if table.head(db, link.from_)[1]["state"] in ("superseded", "forgotten"):
            raise InvalidInputError(
                f"{link.from_} is not in use, so it cannot supersede another", "Restore it first."
            )
        if table.head(db, link.to)[1]["state"] != "forgotten":
            table.revise(db, link.to, "supersede", {"state": "superseded"}, source)


def link(workspace: Workspace, origin: str, target: str, kind: str, *, remove: bool) -> Link:
    db = workspace.db
    kind = choice(kind.replace("-", "_"), LINK_KINDS, "kind of link")
    made = Link(from_=resolve_id(db, origin), to=resolve_id(db, target), kind=kind)
    with changing(workspace) as source:
        if not remove:
            _link(db, made, source)
        elif made in links.links_of(db, [made.from_], kind):
            links.set_link(db, made, removed=True)
            still_replaced = any(other.to == made.to for other in links.links_of(db, [made.to], "supersedes"))
            if table.head(db, made.to)[1]["state"] == "superseded" and not still_replaced:
                table.revise(db, made.to, "restore", {"state": "active"}, source)
        else:
            raise NotFoundError(
                f"there is no `{kind}` link from {made.from_} to {made.to}", "`mem graph` shows links."
            )
    return made


def merge_scopes(workspace: Workspace, origin: str, target: str) -> int:
    """Move all of one scope's memories to another. Returns how many there were."""
    db = workspace.db
    with changing(workspace) as source:
        moved = table.ids_in_scope(db, origin)
        for memory_id in moved:
            table.revise(db, memory_id, "move", {"scope": target}, source)
        if origin.startswith("repo:") and target.startswith("repo:"):
            repositories.merge_identity(db, origin, target)
    return len(moved)
