"""The part of `Mem` that says where the work stands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlib.base.coerce import Texts
from memlib.memories.filters import read_filters
from memlib.memories.model import Scope
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.app.brief.compose import Brief
    from memlib.app.status import Context
    from memlib.sessions.focus import Focus
    from memlib.sessions.handoffs import Handoff
    from memlib.store.activity import Activity


class ContextMethods:
    _workspace: Workspace

    def context(self) -> Context:
        """Which repository, space and database this folder leads to."""
        from memlib.app.status import context

        return context(self._workspace)

    def scopes(self) -> list[Scope]:
        from memlib.memories.scopes import list_scopes

        return list_scopes(self._workspace)

    def brief(self) -> Brief:
        """What an agent is told at the start of a session here."""
        from memlib.app.brief.compose import compose_brief

        return compose_brief(self._workspace)

    def handoff(
        self,
        text: str | None = None,
        *,
        goal: str | None = None,
        state: str | None = None,
        decisions: Texts | None = None,
        files: Texts | None = None,
        next: Texts | None = None,
    ) -> Handoff | None:
        """Save a handoff for this worktree and branch. With nothing given, return the current one, if any."""
        from memlib.sessions import handoffs

        fields = {"goal": goal, "state": state, "decisions": decisions, "files": files, "next": next}
        if all(value is None for value in (text, *fields.values())):
            return handoffs.current(self._workspace)
        return handoffs.save(self._workspace, text, fields)

    def focus(
        self,
        *,
        add: Texts | None = None,
        done: Texts | None = None,
        replace: Texts | None = None,
        scope: str | None = None,
    ) -> Focus:
        """Priorities and recent activity, after any changes given. `replace=[]` clears the priorities."""
        from memlib.sessions import focus

        focus.change(self._workspace, add=add, done=done, replace=replace, scope=scope)
        return focus.show(self._workspace, scope)

    def log(self, *, session: str | None = None, limit: int = 50, all_scopes: bool = False) -> list[Activity]:
        """The latest queries, injections, saves and feedback, oldest first. `session` may be `last`."""
        from memlib.app.timeline import timeline

        return timeline(
            self._workspace, session, read_filters(self._workspace, {"all_scopes": all_scopes}).scopes, limit
        )
