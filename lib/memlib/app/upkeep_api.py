"""The part of `Mem` that keeps the store in order."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlib.memories.filters import read_filters
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from datetime import datetime

    from memlib.app.consolidating import Consolidated, Merge
    from memlib.app.distilling import Distilled
    from memlib.app.doctor import Finding
    from memlib.app.status import Stats
    from memlib.app.worker import Worked
    from memlib.base.coerce import Texts
    from memlib.memories.by_session import Undone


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
        from memlib.app.distilling import choose_sessions, distill_now

        filters = read_filters(self._workspace, {"all_scopes": all_scopes, "since": since})
        chosen = choose_sessions(self._workspace, sessions, filters.scopes, filters.since, limit)
        return distill_now(self._workspace, chosen, dry_run=dry_run)

    def consolidate(
        self, *, scope: Texts | None = None, all_scopes: bool = False, dry_run: bool = False
    ) -> Consolidated:
        """Merge near-duplicates, after a backup. A failure of the language model is listed in `errors`."""
        from memlib.app.consolidating import consolidate
        from memlib.app.saving import after_changing

        scopes = read_filters(self._workspace, {"scope": scope, "all_scopes": all_scopes}).scopes
        done = consolidate(self._workspace, scopes, dry_run=dry_run)
        if done.backup:
            after_changing(self._workspace)
        return done

    def undo_merge(self, *ids: str) -> list[Merge]:
        """Forget merged memories and bring back their sources, which then stay apart."""
        from memlib.app.consolidating import undo_merges
        from memlib.app.saving import after_changing

        undone = undo_merges(self._workspace, ids)
        after_changing(self._workspace)
        return undone

    def embed(self) -> Worked:
        """Finish all background work now."""
        from memlib.app.worker import finish_jobs

        return finish_jobs(self._workspace)

    def stats(self, *, all_scopes: bool = False) -> Stats:
        from memlib.app.status import stats

        return stats(self._workspace, read_filters(self._workspace, {"all_scopes": all_scopes}).scopes)

    def doctor(self) -> list[Finding]:
        """Check the installation."""
        from memlib.app.doctor import examine

        return examine(self._workspace)

    def forget_session(self, session: str) -> Undone:
        """Forget what a session saved, and put back what it changed."""
        from memlib.app.saving import after_changing
        from memlib.app.timeline import resolve_session
        from memlib.memories.by_session import undo_session
        from memlib.memories.writing import changing
        from memlib.upkeep.consolidated import undo_for_session

        session = resolve_session(self._workspace, session)
        with changing(self._workspace) as source:
            undone = undo_for_session(self._workspace.db, undo_session(self._workspace, session), source)
        after_changing(self._workspace)
        return undone
