"""`ask --deep`: following links, and reranking."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlib.base.text import excerpt
from memlib.memories import links, reads
from memlib.memories.filters import Filters, memory_corpus
from memlib.recall.hits import CodeHit, Hit, MemoryHit
from memlib.recall.wording import said
from memlib.sessions.model import Turn
from memlib.store.connection import as_list
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.embed.reranker import Reranker

CANDIDATES = 30  # from each source, for the reranker to read
PASSAGE_CHARACTERS = 700
# For each unit of log odds, on that source's own scale.
RERANK_WEIGHTS = {"memory": 0.06, "fact": 0.06, "commit": 0.06, "handoff": 0.06, "turn": 0.5, "code": 0.2}
LINKED_FROM = 3
LINK_SHARE = 0.8  # of the score of the hit that a memory is linked to


def with_linked(workspace: Workspace, filters: Filters, hits: list[Hit]) -> list[Hit]:
    """Add the memories that are linked to the best ones."""
    scores = {hit.id: hit.score for hit in hits[:LINKED_FROM] if hit.type == "memory"}
    reached: dict[str, float] = {}
    for link in links.links_of(workspace.db, list(scores)):
        for near, far in ((link.from_, link.to), (link.to, link.from_)):
            if near in scores:
                reached[far] = max(reached.get(far, 0), round(LINK_SHARE * scores[near], 4))
    corpus = memory_corpus(workspace, filters)
    clauses = f"WHERE id IN (SELECT value FROM json_each(:ids)) AND {corpus.condition}"
    found = {hit.id: hit for hit in hits}
    for _, memory in reads.select(workspace, clauses, corpus.bindings | {"ids": as_list(reached)}):
        score = reached[memory.id]
        if memory.id not in found or found[memory.id].score < score:
            found[memory.id] = MemoryHit(
                **memory.fields(), type="memory", score=score, matched=[], explain={"linked": score}
            )
    return sorted(found.values(), key=lambda hit: -hit.score)


def reranked(reranker: Reranker, query: str, hits: list[Hit]) -> list[Hit]:
    """The reranker only adds, so the hits that it did not read stay behind those that it did."""
    head, tail = hits[:CANDIDATES], hits[CANDIDATES:]
    odds = reranker.score(query, [_passage(hit) for hit in head])
    judged = []
    for hit, value in zip(head, odds, strict=True):
        bonus = round(RERANK_WEIGHTS[hit.type] * (value - min(odds)), 4)
        judged.append(
            hit.replace(score=round(hit.score + bonus, 4), explain=hit.explain | {"reranker": bonus})
        )
    return sorted(judged, key=lambda hit: -hit.score) + tail


def _passage(hit: Hit) -> str:
    if isinstance(hit, CodeHit):
        return f"{hit.symbol}: {excerpt(hit.text, PASSAGE_CHARACTERS, hit.matched)}"
    if not isinstance(hit, Turn):
        return excerpt(hit.text, PASSAGE_CHARACTERS, hit.matched)
    passage = excerpt(said(hit), PASSAGE_CHARACTERS, hit.matched)
    return f"{hit.speaker}: {passage}" if hit.speaker else passage
