"""Which of the memories that fire together contradict each other."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations

from memlib.memories.confidence import UNTESTED
from memlib.memories.model import Memory
from memlib.store.database import Database

_READ_CHARACTERS = 2_000


def rivals_among(db: Database, memories: Sequence[Memory]) -> dict[str, list[str]]:
    """For each id, those that say otherwise. One that has mostly proved wrong is no longer a rival."""
    found: dict[str, list[str]] = {memory.id: [] for memory in memories}
    if len(memories) < 2:
        return found
    from memlib.memories.links import links_of
    from memlib.memories.opposites import are_opposed

    linked = {frozenset((link.from_, link.to)) for link in links_of(db, list(found), "contradicts")}
    for one, other in permutations(memories, 2):
        if other.confidence >= min(UNTESTED, one.confidence) and (
            frozenset((one.id, other.id)) in linked
            or are_opposed(one.text[:_READ_CHARACTERS], other.text[:_READ_CHARACTERS])
        ):
            found[one.id].append(other.id)
    return found
