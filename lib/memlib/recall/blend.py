"""One list from the hits of several sources."""

from __future__ import annotations

from collections.abc import Sequence

from memlib.recall.hits import Hit, TurnHit

# Memories and facts are scored on a fixed scale: about 0.6 for a vague likeness, and from 1.2 for a good match.
BEST_OF_OTHERS = 1.1
DECAY = 0.88  # for each further hit from one source, so that much chatter cannot bury one curated memory
# Commits and handoffs score about 1 for having every word of the query.
BEST_BY_WORDS = 1.05
ENOUGH_BY_WORDS = 0.8
TOOL_CALL_SHARE = 0.6
# Nearly any query matches much code, so only two such hits come before even a vague memory.
BEST_OF_CODE = 1.0
CODE_DECAY = 0.75  # to the power of the rank's square: 1, 0.75, 0.32, 0.08


def blend(by_source: Sequence[list[Hit]]) -> list[Hit]:
    """Each source keeps its order. Other sources' scores are relative to their own candidates, so go by rank."""
    lists = [hits for hits in by_source if hits]
    if len(lists) == 1:
        return lists[0]
    blended = [
        hit if hit.type in ("memory", "fact") else hit.replace(score=_by_rank(hit, rank))
        for hits in lists
        for rank, hit in enumerate(hits)
    ]
    return sorted(blended, key=lambda hit: -hit.score)


def _by_rank(hit: Hit, rank: int) -> float:
    if hit.type == "code":
        return round(BEST_OF_CODE * CODE_DECAY ** (rank**2), 4)
    best = BEST_OF_OTHERS
    if hit.type in ("commit", "handoff"):
        best = BEST_BY_WORDS * min(hit.score / ENOUGH_BY_WORDS, 1)
    elif isinstance(hit, TurnHit) and hit.role == "tool":
        best *= TOOL_CALL_SHARE
    return round(best * DECAY**rank, 4)
