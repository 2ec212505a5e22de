"""What the gate learns once a tool has run: recalls, saves and edits."""

from __future__ import annotations

from contextlib import suppress

from memlib.app.hooks.hook import Hook
from memlib.base.errors import StorageError
from memlib.gate import presence


def learn(hook: Hook) -> None:
    if not hook.event.failed and presence.is_in_use(hook.workspace):
        hook.note(lambda: _record(hook), None)


def learn_ahead(hook: Hook) -> None:
    """Before a call whose result will not reach mem. Or else no recall would lift a denial, and no edit be counted."""
    from memlib.app.hooks.missed import is_cut_off

    with suppress(StorageError):  # the gate's own checks report it
        if is_cut_off(hook):
            learn(hook)


def _record(hook: Hook) -> None:
    from memlib.gate import debt, own_calls
    from memlib.hosts.actions import action_of

    event = hook.event
    action = action_of(event)
    if action.kind == "edit":
        debt.add_edit(hook.db, hook.session, event.call_id or str(event.fingerprint))
    if own_calls.saves(action):
        debt.clear(hook.db, hook.session)
    for query in own_calls.queries_in(action):
        from memlib.gate.recalls import note_recall

        note_recall(hook.db, hook.listener, query)
