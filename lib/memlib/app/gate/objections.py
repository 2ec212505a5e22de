"""Turning an objection into a question or a denial, unless a person has approved the call."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook
from memlib.base.errors import explain
from memlib.base.text import framed, one_line, printable
from memlib.gate import overrides
from memlib.gate.decision import GUARD, Objection, sentence
from memlib.hosts.actions import Action
from memlib.hosts.replies import GATE_PREFIX, Reply, can_ask
from memlib.store import visits

MESSAGE_CHARACTERS = 900
_APPROVED = "gate approved"


def block(hook: Hook, action: Action, objection: Objection) -> Reply | None:
    """None if the call is approved."""
    decision = "ask" if objection.decision == "ask" and can_ask(hook.event) else "deny"
    reason = printable(one_line(f"{objection.check}: {sentence(objection.message)}", MESSAGE_CHARACTERS))
    override = ""
    try:
        if objection.check != GUARD:
            if hook.note(lambda: _is_approved(hook, action), False):
                return None
            if decision == "deny":
                override = hook.note(lambda: overrides.note_block(hook.workspace, action, reason), "")
        hook.log("block", f"{objection.check}: {decision}, {one_line(action.tool, 60)}", [], reason)
    except Exception as error:  # the answer stands, whatever keeps it from being recorded
        hook.workspace.warn(str(explain(error)))
    if objection.is_foreign:
        reason = framed("A rule of this repository stops the call.", reason)
    if override:
        reason += (
            f" To go ahead regardless, give your reason to mem's `gate` tool for override {override}."
            f" The user may then run `mem override approve {override}`."
        )
    return Reply(decision=decision, reason=GATE_PREFIX + reason)


def _is_approved(hook: Hook, action: Action) -> bool:
    """A gate that is set up both globally and in the project sees each call twice, and must agree with itself."""
    call = hook.event.call_id
    with hook.db.write():
        if call in visits.told(hook.db, hook.session, _APPROVED):
            return True
        approved = overrides.use_approval(hook.workspace, action)
        if approved and call:
            visits.tell(hook.db, hook.session, _APPROVED, [call])
        return approved
