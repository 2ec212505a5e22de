"""The part of `Mem` that keeps the store in order."""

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
    from datetime import datetime

    from memlib.app.admin.doctor import Finding
    from memlib.app.admin.status import Stats
    from memlib.app.admin.usage import Usage
    from memlib.app.worker import Worked
    from memlib.base.coerce import Texts
    from memlib.memories.by_session import Undone
    from memlib.upkeep.consolidation.run import Consolidated, Merge
    from memlib.upkeep.distill.cues import Cued
    from memlib.upkeep.distill.run import Distilled
    from memlib.upkeep.hygiene import Concern
    from memlib.upkeep.pairs.verdicts import Verdict


class UpkeepMethods:
    _workspace: Workspace

    def distill(
        self,
        *sessions: str,
        since: str | datetime | None = None,
        limit: int | None = None,
        all_scopes: bool = False,
        dry_run: bool = False,
    ) -> Distilled:
        """Turn captured sessions into memories. What fails is listed in `errors`, and kept for later."""
        from memlib.upkeep.distill.run import choose_sessions, distill_now

        filters = read_filters(self._workspace, {"all_scopes": all_scopes, "since": since})
        chosen = choose_sessions(self._workspace, sessions, filters.scopes, filters.since, limit)
        return distill_now(self._workspace, chosen, dry_run=dry_run)

    def add_cues(
        self,
        *,
        since: str | datetime | None = None,
        limit: int | None = None,
        all_scopes: bool = False,
        dry_run: bool = False,
    ) -> Cued:
        """Have the language model write cues for the memories that lack them, within the daily cap."""
        from memlib.upkeep.distill.cues import add_cues

        filters = read_filters(self._workspace, {"all_scopes": all_scopes, "since": since})
        return add_cues(self._workspace, filters, limit, dry_run=dry_run)

    def consolidate(
        self, *, scope: Texts | None = None, all_scopes: bool = False, dry_run: bool = False
    ) -> Consolidated:
        """Merge near-duplicates, after a backup. A failure of the language model is listed in `errors`."""
        from memlib.upkeep.consolidation.run import consolidate

        scopes = read_filters(self._workspace, {"scope": scope, "all_scopes": all_scopes}).scopes
        return consolidate(self._workspace, scopes, dry_run=dry_run)

    def undo_merge(self, *ids: str) -> list[Merge]:
        """Forget merged memories and bring back their sources, which then stay apart."""
        from memlib.upkeep.consolidation.run import undo_merges

        return undo_merges(self._workspace, ids)

    def embed(self) -> Worked:
        """Finish all background work now."""
        from memlib.app.worker import finish_jobs

        return finish_jobs(self._workspace)

    def stats(self, *, all_scopes: bool = False) -> Stats:
        from memlib.app.admin.status import stats

        return stats(self._workspace, read_filters(self._workspace, {"all_scopes": all_scopes}).scopes)

    def usage(self, *, days: int = 28, scope: Texts | None = None, all_scopes: bool = False) -> Usage:
        """What mem gave to agents on each of the last days, and what that cost in tokens."""
        from memlib.app.admin.usage import usage

        scopes = read_filters(self._workspace, {"scope": scope, "all_scopes": all_scopes}).scopes
        return usage(self._workspace, scopes, coerce.as_count(days, "days"))

    def doctor(self, *checks: str) -> list[Finding]:
        """Check the installation, or only the parts named, such as `hosts`."""
        from memlib.app.admin.doctor import examine

        return examine(self._workspace, checks)

    def forget_session(self, session: str) -> Undone:
        """Forget what a session saved, and put back what it changed."""
        from memlib.app.sessions.log import resolve_session
        from memlib.memories.by_session import undo_session
        from memlib.memories.writes import changing
        from memlib.upkeep.consolidation.merges import undo_for_session

        session = resolve_session(self._workspace, session)
        with changing(self._workspace) as source:
            return undo_for_session(self._workspace.db, undo_session(self._workspace, session), source)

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
        from memlib.upkeep.pairs import verdicts

        return verdicts.give(self._workspace, id, other, coerce.as_text(verdict, "verdict"))
