"""A page shows nothing of a file that the index would skip, even if a memory is anchored to it."""

from __future__ import annotations

from memlib.app.review.model import ReviewItem
from memlib.code.index.file_list import Lister
from memlib.code.index.snapshot import include_patterns
from memlib.memories.anchors.drift.model import Judged
from memlib.store.workspace import Workspace

SKIPPED = "The change is not shown here, since the index skips this file."


def shown_memory(workspace: Workspace, memory: Judged) -> Judged:
    if not (memory.stale and (checkout := workspace.checkout)):
        return memory
    lister = Lister(checkout.root, checkout, include_patterns(workspace), [], workspace.env)
    withheld = {
        anchor.target: anchor.replace(diff=None, note=SKIPPED, particulars=[])
        for anchor in memory.stale
        if anchor.diff and lister.skips(anchor.target.partition("::")[0])
    }
    if not withheld:
        return memory
    return memory.replace(about=[withheld.get(each.target, each) for each in memory.about], correction=None)


def shown_item(workspace: Workspace, item: ReviewItem) -> ReviewItem:
    if not isinstance(item.memory, Judged):
        return item
    memory = shown_memory(workspace, item.memory)
    choices = [each for each in item.choices if each.action != "correct" or memory.correction]
    return item.replace(memory=memory, choices=choices)
