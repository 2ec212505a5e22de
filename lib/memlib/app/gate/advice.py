"""What the gate tells an agent whose call it lets through."""

from __future__ import annotations

from collections.abc import Iterator

from memlib.app.hooks.hook import Hook
from memlib.app.hooks.nudge_budget import spend_nudge
from memlib.base.text import count, framed, one_line
from memlib.gate import debt
from memlib.gate.decision import WAY_OUT_OF_DEBT, Call
from memlib.hosts.replies import Reply

MAX_RULES = 3
RULE_CHARACTERS = 400
_ADVISED = "gate advice"


def advice_for(hook: Hook, call: Call) -> Iterator[tuple[str, Reply]]:
    """Each piece with its reason."""
    advising = {rule.id: rule for rule in call.rules if rule.action == "advise"}
    for name in sorted(hook.tell(_ADVISED, list(advising)[:MAX_RULES])):
        reason = one_line(f"{name}: {advising[name].message}", RULE_CHARACTERS)
        yield _nudge(hook, reason, framed(f"Advice from a {advising[name].layer} rule of mem.", reason))
    if not call.changes_things:
        return
    if edits := _edits_to_remind_of(hook):
        owing = f"{count(edits, 'edit')} since the last save"
        yield _nudge(hook, f"debt: {owing}", framed("A reminder from mem.", f"{owing}. {WAY_OUT_OF_DEBT}"))
    if call.action.kind == "edit" and hook.workspace.config.flag("hooks.history"):
        from memlib.app.hooks import history

        if warning := history.before_edit(hook):
            yield f"history: {warning.notice}", warning
    from memlib.app.gate.memories import supply

    if reply := supply(hook, call.action, beyond_lessons=not call.covering_recall()):
        yield f"recall: {reply.notice}", reply


def _nudge(hook: Hook, reason: str, text: str) -> tuple[str, Reply]:
    hook.log("nudge", reason, [], text)
    return reason, Reply(context=text)


def _edits_to_remind_of(hook: Hook) -> int:
    edits = debt.owed(hook.db, hook.session)
    if edits < hook.workspace.config.number("gate.debt_nudge") or debt.was_reminded(hook.db, hook.session):
        return 0
    is_first = hook.note(lambda: debt.note_reminder(hook.db, hook.session), True)
    return edits if edits and is_first and spend_nudge(hook) else 0
