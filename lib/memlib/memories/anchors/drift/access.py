"""Verdicts for memories that are about to be shown. Nothing more is loaded unless one of them is stale."""

from __future__ import annotations

from collections.abc import Iterable

from memlib.memories.anchors.status import is_stale
from memlib.memories.model import Memory
from memlib.store.workspace import Workspace


def with_verdicts(workspace: Workspace, memories: Iterable[Memory]) -> list[Memory]:
    """In their order, with each stale one as a `Judged`."""
    found = list(memories)
    if not any(map(is_stale, found)):
        return found
    from memlib.memories.anchors.drift.run import Judge

    judge = Judge(workspace)
    return [judge.judge(memory) if is_stale(memory) else memory for memory in found]


def is_contradicted(memory: Memory) -> bool:
    if not is_stale(memory):
        return False
    from memlib.memories.anchors.drift.model import CONTRADICTED, Judged

    return isinstance(memory, Judged) and memory.verdict == CONTRADICTED


def worst_first(workspace: Workspace, memories: Iterable[Memory]) -> list[Memory]:
    """Like `with_verdicts`, but the contradicted come first."""
    return sorted(with_verdicts(workspace, memories), key=lambda memory: not is_contradicted(memory))


def contradiction(memory: Memory) -> str | None:
    """Such as `contradicted: says 1.19; now 1.21`."""
    if not is_contradicted(memory):
        return None
    from memlib.memories.anchors.drift.model import Judged
    from memlib.memories.anchors.drift.text import verdict_words

    assert isinstance(memory, Judged)
    return verdict_words(memory.particulars)
