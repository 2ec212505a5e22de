"""The part of `Mem` that finds what needs mending."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from memlib.base import coerce
from memlib.base.coerce import Texts
from memlib.base.errors import StorageError
from memlib.memories.filters import read_filters
from memlib.memories.scopes import visible_scopes
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.upkeep.hygiene import Concern
    from memlib.upkeep.verdicts import Verdict


class HygieneMethods:
    _workspace: Workspace

    def hygiene(self, *, scope: Texts | None = None, all_scopes: bool = False) -> list[Concern]:
        """What needs attention, each with the commands that mend it. No memory is changed."""
        from memlib.upkeep import checkups
        from memlib.upkeep.hygiene import find_concerns

        workspace = self._workspace
        names = coerce.as_texts(scope or [], "scope")
        scopes = read_filters(workspace, {"scope": names, "all_scopes": all_scopes}).scopes
        concerns, here = find_concerns(workspace, scopes), visible_scopes(workspace)
        if workspace.db.exists and set(here) <= set(scopes):
            with suppress(StorageError):  # where it cannot write, mem still reads
                checkups.note_review(workspace, here)
        return concerns

    def hygiene_verdict(self, id: str, other: str, verdict: str) -> Verdict:
        """Keep a pair out of hygiene and consolidation until either side changes. `open` takes that back."""
        from memlib.upkeep import verdicts

        return verdicts.give(self._workspace, id, other, coerce.as_text(verdict, "verdict"))
