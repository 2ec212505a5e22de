"""The sections that give memories."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from memlib.app.brief.section import Item, Situation
from memlib.base import times
from memlib.base.git import TRUNKS
from memlib.base.text import one_line
from memlib.memories import reads, sight, standing
from memlib.memories.anchors.drift.access import worst_first
from memlib.memories.anchors.status import is_stale
from memlib.memories.model import Memory
from memlib.recall.wording import memory_line
from memlib.store.connection import as_list

MAX_NOTABLE = 12  # the rest arrive with the prompts that need them
MAX_STALE = 3  # of those
STALE_RANK = 45
MAX_NOTABLE_CHARACTERS = 600
MAX_PITFALLS = 5  # the rest come back with their errors
WHOLE = 1_000_000
KIND_WEIGHTS = {"convention": 0.3, "behavior": 0.3, "decision": 0.2, "lesson": 0.2, "procedure": 0.1}
CONFIDENCE_WEIGHT = 4.0
THIS_BRANCH_WEIGHT = 1.0
RECENCY_WEIGHT = 0.3
DOUBTED = 0.4


def _newest_first(memories: list[Memory]) -> list[Memory]:
    return sorted(memories, key=lambda memory: memory.updated)[::-1]


def line(memory: Memory, notes: Sequence[str], rivals: Sequence[str] = ()) -> str:
    return memory_line(memory, WHOLE, notes=notes, rivals=rivals)


def _located(here: Situation, memories: list[Memory]) -> list[Memory]:
    """With their anchors."""
    return reads.by_ids(here.workspace, [memory.id for memory in memories]) if memories else []


def _news(here: Situation, memories: list[Memory]) -> list[Memory]:
    """With their anchors, and without those that the agent's instruction files have told it."""
    return [memory for memory in _located(here, memories) if not here.instructions.saying(memory)]


def _items(here: Situation, memories: list[Memory], top_rank: float) -> Iterator[Item]:
    """The stale come last. Unless pinned, they also give way to the fresh ones of other sections."""
    memories = sorted(worst_first(here.workspace, memories), key=is_stale)
    notes = standing.unmerged_notes(here.workspace, memories)
    for place, memory in enumerate(memories):
        top = STALE_RANK if is_stale(memory) and not memory.pinned else top_rank
        text = line(memory, notes[memory.id])
        yield Item(text, top - place / len(memories), memory.id, memory, notes[memory.id])


def _pins(here: Situation) -> list[Memory]:
    return _newest_first([memory for memory in here.memories if memory.pinned])


def pinned(here: Situation) -> Iterator[Item]:
    return _items(here, _news(here, _pins(here)), 70)


def all_pinned(here: Situation) -> Iterator[Item]:
    return _items(here, _located(here, _pins(here)), 70)


def _general(here: Situation) -> list[Memory]:
    """A memory with a trigger waits for it."""
    return _newest_first([m for m in here.memories if not m.pinned and not m.when and m.confidence > DOUBTED])


def preferences(here: Situation) -> Iterator[Item]:
    return _items(here, _news(here, [memory for memory in _general(here) if memory.kind == "preference"]), 60)


def pitfalls(here: Situation) -> Iterator[Item]:
    """Advice that comes with a call is too late to prevent it, so the costliest are given now."""
    sight.look_from(here.workspace)
    rows = here.workspace.db.rows(
        "SELECT t.id, t.text, p.footing FROM pitfalls p CROSS JOIN memories t ON t.id = p.memory"
        f" WHERE p.memory IS NOT NULL AND {reads.IN_FORCE} AND {standing.ON_THIS_BRANCH} AND NOT t.pinned"
        " AND t.scope IN (SELECT value FROM json_each(:scopes))"
        f" ORDER BY p.conversations DESC, t.updated DESC LIMIT {MAX_PITFALLS}",
        {"now": times.now(), "branch": here.branch, "scopes": as_list(here.scopes)},
    )
    root = here.workspace.checkout.root if here.workspace.checkout else here.workspace.cwd
    for place, (memory_id, text, footing) in enumerate(rows):
        if here.instructions.saying_text(text):
            continue
        needed = [entry.partition("::")[0].split("|") for entry in footing.split()]
        if all(any(os.path.exists(os.path.join(root, path)) for path in paths) for paths in needed):
            advice = f"- [{memory_id}] {one_line(text, MAX_NOTABLE_CHARACTERS)}"
            yield Item(advice, 58 - place / len(rows), memory_id)


def notable(here: Situation) -> Iterator[Item]:
    memories = [m for m in _general(here) if m.kind != "preference" and len(m.text) <= MAX_NOTABLE_CHARACTERS]

    def weight(place: int) -> float:
        memory = memories[place]
        of_this_branch = memory.branch or (
            memory.source.branch == here.branch and here.branch not in (None, *TRUNKS)
        )
        return (
            KIND_WEIGHTS.get(memory.kind, 0)
            + CONFIDENCE_WEIGHT * memory.confidence
            + (THIS_BRANCH_WEIGHT if of_this_branch else 0)
            - RECENCY_WEIGHT * place / len(memories)
        )

    ranked = [memories[place] for place in sorted(range(len(memories)), key=weight, reverse=True)]
    return _items(here, _fresh_first(here, ranked), 50)


def _fresh_first(here: Situation, ranked: list[Memory]) -> list[Memory]:
    """The best that are fresh. A few stale ones may have the places that are left."""
    fresh: list[Memory] = []
    stale: list[Memory] = []
    while ranked and (wanted := MAX_NOTABLE - len(fresh)):
        batch, ranked = ranked[:wanted], ranked[wanted:]
        for memory in _news(here, batch):
            (stale if is_stale(memory) else fresh).append(memory)
    return fresh + stale[: min(MAX_STALE, MAX_NOTABLE - len(fresh))]
