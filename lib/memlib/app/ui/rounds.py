"""A round of the review. A thread finds its items, since comparing a large store takes too long for a page."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import closing

from memlib.app.api.mem import Mem
from memlib.app.review.items import Lead
from memlib.base.errors import MemError, explain
from memlib.memories.filters import FilterOptions
from memlib.store.workspace import Workspace


class Round:
    def __init__(self, open_workspace: Callable[[], Workspace], filters: FilterOptions) -> None:
        self.leads: list[Lead] = []
        self.settled: set[Lead] = set()
        self.warnings: list[str] = []
        self.error: MemError | None = None
        self.finished = threading.Event()
        threading.Thread(target=self._find, args=[open_workspace, filters], daemon=True).start()

    def _find(self, open_workspace: Callable[[], Workspace], filters: FilterOptions) -> None:
        try:
            with closing(open_workspace()) as workspace:
                self.warnings, everywhere = workspace.warnings, filters.get("all_scopes", False)
                queue = Mem(workspace).review(scope=filters.get("scope"), all_scopes=everywhere, hurried=True)
                for lead in queue.leads():
                    self.leads.append(lead)
        except Exception as error:
            self.error = explain(error)
        finally:
            self.finished.set()

    def after(self, lead: Lead | None) -> list[Lead]:
        """Those that wait."""
        start = self.leads.index(lead) + 1 if lead in self.leads else 0
        return [each for each in self.leads[start:] if each not in self.settled]
