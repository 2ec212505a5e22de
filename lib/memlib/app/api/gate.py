"""The part of `Mem` for the gate's rules, overrides and workflows."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from memlib.base import coerce
from memlib.base.coerce import Texts
from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.base.text import choice, one_line
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.gate.overrides import Override
    from memlib.gate.rules.model import Rule
    from memlib.gate.workflows import Workflow


class GateMethods:
    """A workflow's `session` is by default the caller's own, or else the latest in this checkout."""

    _workspace: Workspace

    def rules(self) -> list[Rule]:
        """The rules of every layer, enabled or not. What is wrong with their files goes to `warnings`."""
        from memlib.gate.rules import survey

        rules, problems = survey(self._workspace)
        for problem in problems:
            self._workspace.warn(str(problem))
        return rules

    def rule_add(
        self,
        id: str,
        message: str | None = None,
        *,
        action: str | None = None,
        tool: Texts | None = None,
        path: Texts | None = None,
        command: Texts | None = None,
        content: str | None = None,
        workflow: str | None = None,
        lesson: str | None = None,
        scope: str | None = None,
    ) -> Rule:
        """Add a rule. A `lesson` supplies the message, the scope and, failing any condition, its files."""
        from memlib.gate.rules import edits
        from memlib.gate.rules.model import REPOSITORY, USER
        from memlib.store.redactions import Redactor

        conditions = {"tool": tool, "path": path, "command": command, "content": content}
        fields: Json = conditions | {"action": action, "workflow": workflow}
        if lesson:
            promoted, its_scope = self._promoted(lesson, with_files=not any(conditions.values()))
            fields, scope = fields | promoted, scope or its_scope
        redactor = Redactor(self._workspace.db)
        if redactor.redact_banned(str([id, workflow, *conditions.values()]))[1]:
            raise InvalidInputError(
                "the rule holds a string given to `mem redact`, which its file would keep"
            )
        if message:
            fields["message"] = redactor.redact(coerce.as_text(message, "message"))[0]
        layer = (
            USER if choice(scope or "user", ("user", "repo"), "scope for a rule") == "user" else REPOSITORY
        )
        return edits.add(self._workspace, id, layer, fields)

    def rule_enable(self, id: str) -> Rule:
        from memlib.gate.rules.edits import set_enabled

        return set_enabled(self._workspace, id, True)

    def rule_disable(self, id: str) -> Rule:
        from memlib.gate.rules.edits import set_enabled

        return set_enabled(self._workspace, id, False)

    def rule_check(
        self, command: str = "", *, path: Texts | None = None, content: str = "", tool: str | None = None
    ) -> list[Rule]:
        """The rules that a shell command, an edit or a tool would match, strictest first. Nothing is run."""
        from memlib.gate.rules import matching
        from memlib.hosts.actions import Action

        if command and (path or content):
            raise InvalidInputError("a call is either a command or an edit", "Check one at a time.")
        cwd, named = self._workspace.cwd, (tool or "").lower()
        kind = "shell" if command else "read" if named == "read" else "edit" if path or content else "other"
        paths = [
            os.path.normpath(os.path.join(cwd, os.path.expanduser(each)))
            for each in coerce.as_texts(path or [], "path")
        ]
        action = Action(kind=kind, tool=tool or kind, cwd=cwd, paths=paths, content=content, command=command)
        return matching(self._workspace, action)

    def _promoted(self, lesson: str, *, with_files: bool) -> tuple[Json, str]:
        from memlib.gate.rules.model import MAX_CHARACTERS
        from memlib.memories import reads, scopes

        memory = reads.get(self._workspace, lesson)
        if memory.state != "active":
            raise InvalidInputError(f"the memory {memory.id} is {memory.state}", "Promote an active one.")
        of_repository = memory.scope.startswith("repo:")
        if of_repository and memory.scope not in scopes.visible_scopes(self._workspace):
            raise InvalidInputError(f"the memory {memory.id} is of another repository", "Promote it there.")
        fields: Json = {"message": one_line(memory.text, MAX_CHARACTERS), "lesson": memory.id}
        if with_files:
            fields["path"] = sorted({anchor.target.partition("::")[0] for anchor in memory.about})
        return fields, "repo" if of_repository else "user"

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
        from memlib.app.sessions.log import resolve_session
        from memlib.store import visits

        workspace = self._workspace
        if name:
            return resolve_session(workspace, name)
        root = workspace.checkout.root if workspace.checkout else workspace.cwd
        return workspace.session or visits.latest_under(workspace.db, root) or root
