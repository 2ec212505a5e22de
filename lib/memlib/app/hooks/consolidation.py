"""Asking for consolidation every few sessions."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook
from memlib.upkeep.consolidation_tables import count_session


def count_start(hook: Hook) -> None:
    every = hook.workspace.config.number("consolidate.sessions")
    if every and not hook.event.subagent and hook.tell("consolidation", ["counted"]):
        hook.note(lambda: _count(hook, every), None)


def _count(hook: Hook, every: int) -> None:
    if count_session(hook.db, every):
        from memlib.app.consolidating import request_consolidation

        request_consolidation(hook.workspace)
