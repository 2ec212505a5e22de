"""Stopping a command that has failed every time, once in a session."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook
from memlib.base import times
from memlib.base.text import framed, one_line
from memlib.hosts.replies import GATE_PREFIX, Reply
from memlib.memories.scopes import visible_scopes
from memlib.store import visits
from memlib.store.connection import as_list
from memlib.upkeep.pitfalls.forms import Form, has_word
from memlib.upkeep.pitfalls.steps import in_usual_environment, steps_of

TEXT_CHARACTERS = 450
_STOPPED = "pitfall stopped"


def stop_once(hook: Hook, command: str, *, rehearsing: bool) -> Reply | None:
    db, stopped = hook.db, visits.told(hook.db, hook.listener, _STOPPED)
    every = steps_of(command)
    usual = [step for at, step in enumerate(every) if in_usual_environment(every, at)]
    for n, memory, text, conversations, *form in db.rows(
        "SELECT p.n, m.id, m.text, p.conversations, p.head, p.detail, p.bare FROM pitfalls p"
        " CROSS JOIN memories m ON m.id = p.memory WHERE p.memory IS NOT NULL AND p.sure AND m.state = 'active'"
        " AND (m.expires IS NULL OR m.expires > ?) AND m.scope IN (SELECT value FROM json_each(?))",
        (times.now(), as_list(visible_scopes(hook.workspace))),
    ):
        steps = list(filter(Form(*form).fits, usual))
        if memory in stopped or not steps:
            continue
        added = db.column("SELECT DISTINCT added FROM pitfall_fixes WHERE pitfall = ? AND added != ''", (n,))
        # After `||` or before it, the agent has allowed for the failure.
        if all(
            "||" in (step.before, step.after) or any(has_word(step, word) for word in added) for step in steps
        ):
            continue
        if rehearsing or _is_noted(hook, memory):
            lesson = framed(
                "Learned by mem from past calls.", f"[{memory}] {one_line(text, TEXT_CHARACTERS)}"
            )
            reason = (
                f"{GATE_PREFIX}pitfall: this has failed every time, in {conversations} conversations.\n{lesson}\n"
                "If things have changed, make the same call again, and it will run."
            )
            hook.log("block", "pitfall: deny", [memory], reason)
            return Reply(decision="deny", reason=reason)
    return None


def _is_noted(hook: Hook, memory: str) -> bool:
    """A stop that cannot be recorded would never lift."""
    return hook.note(lambda: bool(visits.tell(hook.db, hook.listener, _STOPPED, [memory])), False)
