"""The part of `Mem` that manages the gate's rules."""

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
    from memlib.gate.rules.model import Rule


class RuleMethods:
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
        from memlib.base.redaction import redact
        from memlib.gate.rules import editing
        from memlib.gate.rules.model import REPOSITORY, USER

        conditions = {"tool": tool, "path": path, "command": command, "content": content}
        fields: Json = conditions | {"action": action, "workflow": workflow}
        if lesson:
            promoted, its_scope = self._promoted(lesson, with_files=not any(conditions.values()))
            fields, scope = fields | promoted, scope or its_scope
        if message:
            fields["message"] = redact(coerce.as_text(message, "message"))[0]
        layer = (
            USER if choice(scope or "user", ("user", "repo"), "scope for a rule") == "user" else REPOSITORY
        )
        return editing.add(self._workspace, id, layer, fields)

    def rule_enable(self, id: str) -> Rule:
        from memlib.gate.rules.editing import set_enabled

        return set_enabled(self._workspace, id, True)

    def rule_disable(self, id: str) -> Rule:
        from memlib.gate.rules.editing import set_enabled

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
        from memlib.memories import reading, scopes

        memory = reading.get(self._workspace, lesson)
        if memory.state != "active":
            raise InvalidInputError(f"the memory {memory.id} is {memory.state}", "Promote an active one.")
        of_repository = memory.scope.startswith("repo:")
        if of_repository and memory.scope not in scopes.visible_scopes(self._workspace):
            raise InvalidInputError(f"the memory {memory.id} is of another repository", "Promote it there.")
        fields: Json = {"message": one_line(memory.text, MAX_CHARACTERS), "lesson": memory.id}
        if with_files:
            fields["path"] = sorted({anchor.target.partition("::")[0] for anchor in memory.about})
        return fields, "repo" if of_repository else "user"
