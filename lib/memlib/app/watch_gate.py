"""A watched command meets the gate when it is added, since no host sees it run."""

from __future__ import annotations

from memlib.app.hooks.boundary import is_resting
from memlib.base.errors import MemError
from memlib.base.text import framed, one_line
from memlib.gate import overrides
from memlib.gate.deciding import GUARD, Call, sentence
from memlib.hosts.actions import Action
from memlib.store.workspace import Workspace

MESSAGE_CHARACTERS = 900


def admit(workspace: Workspace, command: str) -> None:
    """Nobody is there to answer a rule that asks, so it refuses too, until a person approves an override."""
    if is_resting(workspace.paths) or workspace.config.text("gate.mode") == "off":
        return
    action = Action(kind="shell", tool="Bash", cwd=workspace.cwd, paths=[], content="", command=command)
    session = workspace.session or ""
    call = Call(workspace, action, session, session)
    for rule in call.rules:
        if rule.action == "advise":
            workspace.warn(_worded(rule.id, rule.message, rule.layer == "repository"))
    if not session:  # recalls, saves and workflows are asked only of a session
        call.rules = [rule for rule in call.rules if rule.action in ("deny", "ask")]
        call.changes_things = False
    if not (objection := call.objection()):
        return
    reason, cure = _worded(objection.check, objection.message, objection.is_foreign), ""
    if objection.check != GUARD:
        if overrides.use_approval(workspace, action):
            return
        override = overrides.note_block(workspace, action, reason)
        cure = f"To go ahead regardless, the user runs `mem override approve {override}`; then add it again."
    raise MemError(f"the gate refuses this command. {reason}", cure, code="blocked")


def _worded(check: str, message: str, is_foreign: bool) -> str:
    text = one_line(f"{check}: {sentence(message)}", MESSAGE_CHARACTERS)
    return framed("A rule of this repository.", text) if is_foreign else text
