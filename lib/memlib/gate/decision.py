"""The gate's checks in order: its own settings, rules, intent, debt, then recall. Nothing here changes state."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from memlib.base.errors import MemError
from memlib.base.record import Record
from memlib.base.text import count
from memlib.gate.guard.checks import loosens_gate
from memlib.gate.rules import matching
from memlib.gate.rules.layers import is_of_repository
from memlib.hosts.actions import Action
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.gate.rules import Rule

GUARD = "guard"
WAY_OUT_OF_DEBT = (
    "Save what a later session should know with mem's `remember` tool or `mem add`. "
    "If there is nothing, say so with mem's `gate` tool; do not make something up."
)


class Objection(Record):
    decision: str  # ask or deny
    check: str  # a rule's id, or guard, debt or recall
    message: str
    is_foreign: bool = False  # a repository wrote the message


def intent_of(action: Action) -> str:
    if action.kind != "shell":
        return "write" if action.kind == "edit" else "read"
    from memlib.gate.shell.commands import parse
    from memlib.gate.shell.intent import is_write

    return "write" if is_write(parse(action.command)) else "read"


class Call:
    """One tool call. `listener` is the session, or a sub-agent of it, which has recalls of its own."""

    def __init__(self, workspace: Workspace, action: Action, session: str, listener: str) -> None:
        self.workspace, self.action, self.session, self.listener = workspace, action, session, listener
        self.rules = matching(workspace, action)
        self.changes_things = intent_of(action) == "write" and not self._only_uses_mem()

    def objection(self) -> Objection | None:
        if reason := loosens_gate(self.workspace, self.action):
            return Objection(decision="deny", check=GUARD, message=reason)
        objecting = []
        for rule in self.rules:
            if found := self._unless_it_fails(partial(self._by_rule, rule)):
                found = found.replace(is_foreign=rule.layer == "repository")
                if found.decision == "deny":  # a yes to one rule's question must not lift another's denial
                    return found
                objecting.append((rule, found))
        if own := [found for rule, found in objecting if not is_of_repository(self.workspace, rule)]:
            return own[0]
        # Nor may a repository's question take the place of the mode's denial.
        return self._unless_it_fails(self._by_mode) or next((found for _, found in objecting), None)

    def _unless_it_fails(self, check: Callable[[], Objection | None]) -> Objection | None:
        """A check that needs the database must not take the others down with it."""
        try:
            return check()
        except MemError as error:
            self.workspace.warn(str(error))
            return None

    def _by_mode(self) -> Objection | None:
        if not self.changes_things or self.workspace.config.text("gate.mode") != "strict":
            return None
        return self._by_debt() or self._by_recall("recall", "This session has not consulted memory for this.")

    def covering_recall(self) -> str | None:
        from memlib.gate.recalls import covering

        return covering(self.workspace, self.listener, self.action)

    def _only_uses_mem(self) -> bool:
        from memlib.gate.own_calls import only_uses_mem

        return only_uses_mem(self.action)

    def _by_rule(self, rule: Rule) -> Objection | None:
        if rule.action == "recall":
            return self._by_recall(rule.id, rule.message)
        if rule.action == "workflow":
            from memlib.gate.workflows import is_running

            if is_running(self.workspace.db, self.session, rule.workflow):
                return None
            cure = f"Start the workflow `{rule.workflow}` with mem's `gate` tool, then try again."
            return Objection(decision="deny", check=rule.id, message=f"{sentence(rule.message)} {cure}")
        if rule.action == "advise":
            return None
        return Objection(decision=rule.action, check=rule.id, message=rule.message)

    def _by_debt(self) -> Objection | None:
        from memlib.gate.debt import owed

        edits = owed(self.workspace.db, self.session)
        if edits < max(self.workspace.config.number("gate.debt_block"), 1):
            return None
        return self._unless_unrecordable(
            "debt", f"{count(edits, 'edit')} since the last save. {WAY_OUT_OF_DEBT}"
        )

    def _by_recall(self, check: str, why: str) -> Objection | None:
        from memlib.gate.subjects import query_for

        if self.covering_recall():
            return None
        query = query_for(self.workspace.db, self.action)
        cure = (
            f'Call mem\'s `recall` tool with the query "{query}", or run `mem ask "{query}"`. Then try again.'
        )
        return self._unless_unrecordable(check, f"{sentence(why)} {cure}")

    def _unless_unrecordable(self, check: str, message: str) -> Objection | None:
        """A denial whose cure could not be recorded would never lift."""
        db = self.workspace.db
        if db.exists and not db.writable:
            self.workspace.warn(f"{db.path} is read-only, so the gate cannot learn of recalls and saves")
            return None
        return Objection(decision="deny", check=check, message=message)


def sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?")) else f"{text}."
