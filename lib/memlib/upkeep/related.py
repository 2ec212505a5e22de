"""The memories that the model is shown, so that it neither repeats them nor leaves them contradicted."""

from __future__ import annotations

from itertools import zip_longest

from memlib.memories.filters import Filters, list_memories
from memlib.memories.model import Memory
from memlib.memories.scopes import USER
from memlib.recall.hits import MemoryHit
from memlib.recall.sources import Finder
from memlib.sessions.model import Turn
from memlib.store.workspace import Workspace

SUMMARY_TAG = "summary"
MAX_QUERIES = 60
QUERY_CHARACTERS = 400
HITS_PER_TURN = 5


def related_memories(workspace: Workspace, scope: str, turns: list[Turn], limit: int) -> list[Memory]:
    filters = Filters(list(dict.fromkeys([scope, USER])))
    active = list_memories(workspace, filters, "active", limit + 1)
    if len(active) > limit:
        said = sorted((turn for turn in turns if turn.role != "tool"), key=lambda turn: turn.role != "user")
        queries = [turn.text[:QUERY_CHARACTERS] for turn in said[:MAX_QUERIES]]
        found = list(
            Finder(workspace, {"scope": filters.scopes}, "memories", HITS_PER_TURN).ask(
                queries, is_lenient=True
            )
        )
        # Every turn's best hit comes before any turn's second.
        ranks = ([hit for hit in rank if isinstance(hit, MemoryHit)] for rank in zip_longest(*found))
        active = [hit for rank in ranks for hit in sorted(rank, key=lambda hit: -hit.score)]
    proposed = list_memories(workspace, filters, "proposed", limit // 3)
    unique = {memory.id: memory for memory in [*proposed, *active] if SUMMARY_TAG not in memory.tags}
    return list(unique.values())[:limit]
