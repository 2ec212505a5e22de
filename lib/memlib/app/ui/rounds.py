"""A round of the review. A thread finds its items, since comparing a large store takes too long for a page."""

from __future__ import annotations

import threading
from collections.abc import Callable

from memlib.app.api.mem import Mem
from memlib.app.review.items import Lead
from memlib.app.review.queue import ReviewQueue
from memlib.base.errors import MemError, explain
from memlib.memories.filters import FilterOptions
from memlib.store.workspace import Workspace


class Round:
    def __init__(self, open_workspace: Callable[[], Workspace], filters: FilterOptions) -> None:
        self.leads: list[Lead] = []
        self.settled: set[Lead] = set()
        self.warnings: list[str] = []
        self.error: MemError | None = None
        self.idle = threading.Event()
        self.has_pairs = False
        self._open_workspace, self._filters = open_workspace, filters
        self._start(self._find_first)

    def find_pairs(self) -> None:
        if not self.has_pairs:
            self._start(self._find_pairs)

    def _find_first(self, mem: Mem, queue: ReviewQueue) -> None:
        for lead in queue.leads():
            self.leads.append(lead)
        # Among too many to count, pairs take long enough to slow every page, so they wait until they are next.
        if mem.browse(limit=0, **self._filters).total is not None:
            self._find_pairs(mem, queue)

    def _find_pairs(self, _: Mem, queue: ReviewQueue) -> None:
        self.has_pairs = True
        self.leads += queue.pairs()

    def _start(self, find: Callable[[Mem, ReviewQueue], None]) -> None:
        def run() -> None:
            scope, everywhere = self._filters.get("scope"), self._filters.get("all_scopes", False)
            try:
                with Mem(self._open_workspace()) as mem:
                    find(mem, mem.review(scope=scope, all_scopes=everywhere, hurried=True))
                    self.warnings += mem.warnings
            except Exception as error:
                self.error = explain(error)
            finally:
                self.idle.set()

        self.idle.clear()
        threading.Thread(target=run, daemon=True).start()

    def after(self, lead: Lead | None) -> list[Lead]:
        """Those that wait."""
        start = self.leads.index(lead) + 1 if lead in self.leads else 0
        return [each for each in self.leads[start:] if each not in self.settled]
