"""The part of `Mem` for overrides and workflows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlib.base.coerce import Texts
from memlib.base.errors import InvalidInputError
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.gate.overrides import Override
    from memlib.gate.workflows import Workflow


class DisciplineMethods:
    """A workflow's `session` is by default the caller's own, or else the latest in this checkout."""

    _workspace: Workspace

    def override_list(self, *, all: bool = False) -> list[Override]:
        """Requests that wait and approvals not yet used; with `all`, every call that the gate blocked."""
        from memlib.gate import overrides

        return overrides.listed(self._workspace.db, everything=all)

    def override_approve(self, *ids: str) -> list[Override]:
        """Let each call through once. Refused inside an agent's shell."""
        from memlib.gate import overrides

        return overrides.decide(self._workspace, list(ids), "approved")

    def override_reject(self, *ids: str) -> list[Override]:
        """Refuse requests, or take back approvals. Refused inside an agent's shell."""
        from memlib.gate import overrides

        return overrides.decide(self._workspace, list(ids), "rejected")

    def workflow_list(self, *, session: str | None = None) -> list[Workflow]:
        """Those running in the session, then the others that are defined."""
        from memlib.gate import workflow_definitions, workflows

        running = workflows.open_in(self._workspace.db, self._workflow_session(session))
        names = {each.name for each in running}
        return running + [
            each for each in workflow_definitions.defined(self._workspace) if each.name not in names
        ]

    def workflow_add(self, name: str, steps: Texts) -> Workflow:
        """Define a workflow in the user's settings, or replace its steps."""
        from memlib.gate import workflow_definitions

        return workflow_definitions.define(self._workspace, name, steps)

    def workflow_remove(self, name: str) -> Workflow:
        from memlib.gate import workflow_definitions

        return workflow_definitions.remove(self._workspace, name)

    def workflow_start(
        self, name: str, steps: Texts | None = None, *, session: str | None = None
    ) -> Workflow:
        """`steps` are for a workflow that is not defined."""
        from memlib.gate import workflow_definitions, workflows

        defined = workflow_definitions.to_start(self._workspace, name, steps)
        return workflows.start(self._workspace.db, self._workflow_session(session), defined)

    def workflow_advance(
        self, name: str | None = None, *, step: str | None = None, session: str | None = None
    ) -> Workflow:
        """Mark the next step done. `step`, its number or words, makes sure that it is the one meant."""
        from memlib.gate import workflows

        return workflows.advance(self._workspace.db, self._workflow_session(session), name, step)

    def workflow_complete(self, name: str | None = None, *, session: str | None = None) -> Workflow:
        """Refused while a step is open."""
        from memlib.gate import workflows

        return workflows.complete(self._workspace.db, self._workflow_session(session), name)

    def workflow_abandon(
        self, name: str | None = None, *, reason: str, session: str | None = None
    ) -> Workflow:
        """End it with steps open. The reason goes in the log."""
        from memlib.gate import calls, workflows
        from memlib.memories.scopes import visible_scopes
        from memlib.store import activity

        workspace = self._workspace
        if not (reason := calls.without_secrets(workspace.db, reason)):
            raise InvalidInputError("abandoning a workflow needs a reason")
        scope, session = visible_scopes(workspace)[0], self._workflow_session(session)
        with workspace.db.write():
            ended = workflows.abandon(workspace.db, session, name)
            activity.record(workspace, "workflow", scope, f"{ended.summary()}: {reason}", [])
        return ended

    def _workflow_session(self, name: str | None) -> str:
        """Where no agent has run, the folder stands in for a session."""
        from memlib.app.timeline import resolve_session
        from memlib.store import visits

        workspace = self._workspace
        if name:
            return resolve_session(workspace, name)
        root = workspace.checkout.root if workspace.checkout else workspace.cwd
        return workspace.session or visits.latest_under(workspace.db, root) or root
