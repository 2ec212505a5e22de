"""One change to many memories, made whole or not at all, and taking it back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from memlib.app.review.model import Revised
from memlib.base.errors import ConflictError, InvalidInputError
from memlib.base.record import Json
from memlib.base.text import choice
from memlib.exchange.mirror.tables import rewrite_at_next_sync
from memlib.memories import lineage, reads, table, writes
from memlib.memories.content import Cleaner, split_tags
from memlib.memories.scopes import scope_to_write
from memlib.store.workspace import Workspace

_PLAIN: dict[str, tuple[str, Json]] = {  # what its history calls each, and what it changes
    "forget": ("forget", {"state": "forgotten"}),
    "restore": ("restore", {"state": "active"}),
    "pin": ("edit", {"pinned": True}),
    "unpin": ("edit", {"pinned": False}),
}
_VALUES = {"tag": "a tag", "untag": "a tag", "move": "a scope", "revert": "a revision"}


def require_unchanged(workspace: Workspace, revisions: Mapping[str, str]) -> list[str]:
    """Returns their whole ids."""
    db = workspace.db
    seen = {reads.resolve_id(db, name): revision for name, revision in revisions.items()}
    if changed := [each for each, revision in seen.items() if table.head(db, each)[0] != revision]:
        others = f" and {len(changed) - 1:,} more were" if changed[1:] else " was"
        raise ConflictError(
            f"the memory {changed[0]}{others} changed by another writer meanwhile, so nothing was done",
            "Look at it again, then repeat the change.",
        )
    return list(seen)


def change_all(workspace: Workspace, revisions: Mapping[str, str], action: str, value: str) -> list[Revised]:
    db, action = workspace.db, choice(action, [*_PLAIN, *_VALUES], "action")
    if action in _VALUES and not value.strip():
        raise InvalidInputError(f"name {_VALUES[action]} first")
    if not revisions:
        return []
    change, revised = _change(workspace, action, value), []
    with writes.changing(workspace) as source:
        for memory_id in require_unchanged(workspace, revisions):
            before, content = table.head(db, memory_id)
            change(memory_id, content, source)
            if (after := table.head(db, memory_id)[0]) != before:
                revised.append(Revised(id=memory_id, before=before, after=after))
    return revised


def _change(workspace: Workspace, action: str, value: str) -> Callable[[str, Json, str], object]:
    """As a function of a memory's id, its content and the writer."""
    db = workspace.db
    if action == "revert":
        return lambda memory_id, *_: writes.revert(workspace, memory_id, value)
    if action in ("tag", "untag"):
        cleaner, named = Cleaner(workspace), split_tags(value)

        def retag(memory_id: str, content: Json, source: str) -> None:
            had = content["tags"]
            tags = [*had, *named] if action == "tag" else [tag for tag in had if tag not in named]
            table.revise(db, memory_id, "edit", cleaner.clean(tags=list(dict.fromkeys(tags))), source)

        return retag
    name, changes = _PLAIN.get(action) or ("move", {"scope": scope_to_write(workspace, value)})
    return lambda memory_id, _, source: table.revise(db, memory_id, name, changes, source)


def undo(workspace: Workspace, revised: Sequence[Revised]) -> None:
    """Contents are compared, not revisions: undoing a later step has given a memory a new one."""
    db = workspace.db
    with writes.changing(workspace):
        for each in revised:
            current = table.head(db, reads.resolve_id(db, each.id))[0]
            revisions = lineage.stored(db, each.id)
            if revisions[current]["content"] != revisions[each.after]["content"]:
                raise ConflictError(
                    f"{each.id} has been changed again since, so nothing was undone",
                    f"`mem restore {each.id} --revision {each.before}` brings it back as it was.",
                )
            writes.change(workspace, each.id, "undo", revisions[each.before]["content"])
            rewrite_at_next_sync(db, each.id)
