"""Finding what needs a person, a step at a time, so that the first item does not wait for the last."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence

from memlib.app.review.items import Lead, item_for
from memlib.app.review.model import KINDS, ReviewItem
from memlib.memories import lineage, reads
from memlib.memories.anchors.drift.model import CONTRADICTED
from memlib.memories.anchors.drift.run import Judge
from memlib.memories.anchors.suspects import stale_among
from memlib.memories.filters import Filters, list_memories, memory_corpus
from memlib.memories.model import Memory
from memlib.store.workspace import Workspace

HURRIED_LOOKAHEAD = 20  # unclear memories


class ReviewQueue:
    """Iterate over it. Each item is made when its turn comes, so what has been settled meanwhile is left out."""

    def __init__(self, workspace: Workspace, scopes: Sequence[str], *, hurried: bool = False) -> None:
        self._workspace, self._filters, self._hurried = workspace, Filters(list(scopes)), hurried
        self._judge = Judge(workspace)
        self._ready: deque[Lead] = deque()
        self._unclear: deque[Lead] = deque()  # they wait while a contradicted one may still be found
        self._prepared: Lead | None = None
        self._finders = [self._conflicts, self._proposals, self.pairs]
        self._steps = self._search()
        self.is_complete = False

    @property
    def waiting(self) -> int:
        """How many more have been found. There may be others until it `is_complete`."""
        return len(self._ready) + len(self._unclear)

    def look_further(self) -> bool:
        """Do a little of the work ahead, as while someone reads an item. False if there was none left."""
        if self._ready and self._ready[0] != self._prepared:
            self._prepared = self._ready[0]
            item_for(self._workspace, self._prepared, self._judge)  # the judge keeps what it reads
            return True
        return self._step()

    def _step(self) -> bool:
        self.is_complete = not next(self._steps, False)
        return not self.is_complete

    def __iter__(self) -> ReviewQueue:
        return self

    def __next__(self) -> ReviewItem:
        while lead := self._next_lead():
            if item := item_for(self._workspace, lead, self._judge):
                return item
        raise StopIteration

    def leads(self) -> Iterator[Lead]:
        """In place of the items, what would be made into them, which is much quicker. `pairs` gives the rest."""
        self._finders.remove(self.pairs)
        return iter(self._next_lead, None)

    def _next_lead(self) -> Lead | None:
        enough = len(self._unclear) + HURRIED_LOOKAHEAD
        while not self._ready and self._step():
            if self._hurried and len(self._unclear) >= enough:
                return self._unclear.popleft()
        return self._ready.popleft() if self._ready else None

    def _search(self) -> Iterator[bool]:
        for memory in self._stale():
            is_contradicted = self._judge.judge(memory).verdict == CONTRADICTED
            (self._ready if is_contradicted else self._unclear).append(Lead("stale", (memory.id,)))
            yield True
        self._ready += self._unclear
        self._unclear.clear()
        yield True
        for find in self._finders:
            self._ready += find()
            yield True

    def _stale(self) -> Iterator[Memory]:
        if self._workspace.checkout:
            active = memory_corpus(self._workspace, self._filters)
            yield from stale_among(self._workspace, active, self._judge.tree)

    def _conflicts(self) -> list[Lead]:
        db = self._workspace.db
        forked = lineage.forked(db, self._filters.scopes)
        return [Lead("conflict", (each,)) for each in forked if lineage.losers(lineage.stored(db, each))]

    def _proposals(self) -> list[Lead]:
        proposed = list_memories(self._workspace, self._filters, "proposed", None)
        return [Lead("proposed", (each.id,)) for each in reversed(proposed)]

    def pairs(self) -> list[Lead]:
        """Those that read alike, and those that someone has linked as contradicting."""
        from memlib.upkeep.pairs.candidates import similar_pairs

        pairs = similar_pairs(self._workspace, self._filters.scopes)
        kinds: dict[tuple[str, ...], str] = {(pair.first, pair.second): pair.kind for pair in pairs}
        for ids in self._linked_pairs():
            kinds.pop(ids[::-1], None)
            kinds[ids] = "contradiction"
        return sorted(
            (Lead(kind, ids) for ids, kind in kinds.items()), key=lambda lead: KINDS.index(lead.kind)
        )

    def _linked_pairs(self) -> Iterator[tuple[str, ...]]:
        sql = "SELECT target, origin FROM links WHERE kind = 'contradicts' AND NOT removed ORDER BY updated"
        for ids in self._workspace.db.rows(sql):
            active = [each.scope for each in reads.by_ids(self._workspace, ids) if each.state == "active"]
            if len(active) == 2 and active[0] == active[1] and active[0] in self._filters.scopes:
                yield ids
