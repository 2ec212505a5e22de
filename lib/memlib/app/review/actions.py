"""Settling an item, and taking that back."""

from __future__ import annotations

import os

from memlib.app.api.memories import MemoryMethods
from memlib.app.review.bulk import undo
from memlib.app.review.items import Lead, anchors_that_stay, item_for
from memlib.app.review.model import PAIR_KINDS, ReviewItem, Revised, Settled
from memlib.base import times
from memlib.base.errors import ConflictError, InvalidInputError
from memlib.base.ids import new_id
from memlib.base.text import one_line
from memlib.memories import lineage, links, reads, table, writes
from memlib.memories.anchors.anchorer import Anchorer
from memlib.memories.anchors.drift.model import Judged
from memlib.memories.anchors.drift.run import Judge
from memlib.memories.scopes import require_checkout
from memlib.store.database import Database
from memlib.store.workspace import Workspace
from memlib.upkeep.pairs import verdicts
from memlib.upkeep.proposals import replace

_VALUES = {"edit": "the new text", "anchor": "a target", "choose": "the `value` of a choice"}


def settle(mem: MemoryMethods, workspace: Workspace, item_id: str, action: str, value: str | None) -> Settled:
    item = item_for(workspace, Lead.of(item_id), Judge(workspace), in_full=action == "anchor")
    if not item or item.id != item_id:
        raise ConflictError("it has changed since it was shown, so nothing was done", "Look at it again.")
    _check(item, action, value)
    ids = list(dict.fromkeys(each.id for each in (item.memory, *item.twins)))
    before, linked = reads.by_ids(workspace, ids), links.links_of(workspace.db, ids)
    summary = f"Skipped {' and '.join(Lead.of(item_id).ids)}"
    if action != "skip":
        act = _on_pair if item.kind in PAIR_KINDS else _on_conflict if item.kind == "conflict" else _on_one
        with workspace.db.holding_worker():
            summary = act(mem, workspace, item, action, value or "")
    revised = [
        Revised(id=old.id, before=old.revision, after=new.revision)
        for old, new in zip(before, reads.by_ids(workspace, ids), strict=False)
        if old.revision != new.revision
    ]
    now = links.links_of(workspace.db, ids)
    return Settled(
        item=item_id,
        action=action,
        summary=summary,
        revised=revised,
        linked=[each for each in now if each not in linked],
        unlinked=[each for each in linked if each not in now],
        lost_edits=[each.revision for each in item.twins] if item.kind == "conflict" and revised else [],
    )


def _check(item: ReviewItem, action: str, value: str | None) -> None:
    offered = [choice for choice in item.choices if choice.action == action]
    if not offered:
        names = ", ".join(dict.fromkeys(choice.action for choice in item.choices))
        raise InvalidInputError(
            f"{one_line(action, 40)!r} is no action for this item", f"Name one of: {names}."
        )
    is_given = (
        value in [each.value for each in offered] if action == "choose" else bool(value and value.strip())
    )
    if action in _VALUES and not is_given:
        raise InvalidInputError(f"`{action}` needs {_VALUES[action]}")


def _on_one(mem: MemoryMethods, workspace: Workspace, item: ReviewItem, action: str, value: str) -> str:
    memory = item.memory
    if action == "keep":
        mem.confirm(memory.id)
        return f"{'Approved' if item.kind == 'proposed' else 'Kept'} {memory.id}"
    if action == "forget":
        mem.forget(memory.id, if_revision=memory.revision)
        return f"Forgot {memory.id}"
    if action == "anchor":
        return _anchor(mem, workspace, item, value.strip())
    if action == "correct" and isinstance(memory, Judged):
        mem.edit(memory.id, memory.correction, if_revision=memory.revision)
        return f"Corrected {memory.id}"
    mem.edit(memory.id, value, if_revision=memory.revision)
    return f"Edited {memory.id}"


def _anchor(mem: MemoryMethods, workspace: Workspace, item: ReviewItem, target: str) -> str:
    """What a person types is read from the current folder; what mem knows is from the root."""
    memory, root = item.memory, require_checkout(workspace).root
    is_offered = any(choice.value == target for choice in item.choices)
    new = os.path.join(root, target) if is_offered else target
    Anchorer(workspace).require(memory.replace(about=[]), [new])  # even the name that it has now
    staying = [os.path.join(root, each) for each in anchors_that_stay(workspace, memory)]
    edited = mem.edit(memory.id, about=[*staying, new], if_revision=memory.revision)
    return f"Anchored {memory.id} to {', '.join(each.target for each in edited.about)}"


def _on_conflict(mem: MemoryMethods, workspace: Workspace, item: ReviewItem, action: str, value: str) -> str:
    """The change comes first: if it is refused, the conflict stays."""
    summary = f"Kept {item.memory.id} as it is"
    if action in ("edit", "forget"):
        summary = _on_one(mem, workspace, item, action, value)
    elif action == "choose" and value != item.memory.revision:
        summary = f"Took the other edit of {item.memory.id}"
    with writes.changing(workspace) as source:
        if lineage.losers(lineage.stored(workspace.db, item.memory.id)):
            table.resolve(workspace.db, item.memory.id, value if action == "choose" else None, source)
    return summary


def _on_pair(mem: MemoryMethods, workspace: Workspace, item: ReviewItem, action: str, value: str) -> str:
    kept, dropped = item.memory, item.twins[0]
    if action == "keep":
        verdicts.give(workspace, kept.id, dropped.id, "supplement")
        return f"Kept both {kept.id} and {dropped.id}"
    if action == "forget":
        with workspace.db.write():
            for each in (kept, dropped):
                writes.change(workspace, each.id, "forget", {"state": "forgotten"}, each.revision)
        return f"Forgot {kept.id} and {dropped.id}"
    if action == "edit":
        mem.edit(kept.id, value, if_revision=kept.revision)
    elif value == dropped.id:
        kept, dropped = dropped, kept
    with writes.changing(workspace) as source:
        is_replaced = replace(workspace.db, kept.id, [dropped.id], source)
    return f"{kept.id} {'replaces' if is_replaced else 'is proposed in place of'} {dropped.id}"


def unsettle(workspace: Workspace, settled: Settled) -> None:
    db, lead = workspace.db, Lead.of(settled.item)
    if settled.action == "skip":
        return
    with writes.changing(workspace):
        undo(workspace, settled.revised)
        for each in settled.revised:
            if settled.lost_edits:
                _reopen_conflict(db, each.id, settled.lost_edits)
        for link in settled.linked:
            links.set_link(db, link, removed=True)
        for link in settled.unlinked:
            links.set_link(db, link)
        if lead.kind in PAIR_KINDS and settled.action == "keep":
            verdicts.give(workspace, lead.ids[0], lead.ids[1], "open")


def _reopen_conflict(db: Database, memory_id: str, lost: list[str]) -> None:
    """History only grows, so it forks again. Of revisions made at once, the greatest id is the current one."""
    revisions, (current, _) = lineage.stored(db, memory_id), table.head(db, memory_id)
    ids, fork = sorted(new_id() for _ in range(len(lost) + 1)), {"parent": current, "time": times.now()}
    again = {
        new: revisions[old] | fork | {"id": new, "action": "undo"}
        for new, old in zip(ids, [*lost, current], strict=True)
    }
    table.graft(db, memory_id, lineage.in_order(revisions | again), set(again))
