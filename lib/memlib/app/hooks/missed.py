"""Telling the user when the host could not reach the server that its hooks are wired to."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook
from memlib.base import faults
from memlib.hosts.interface import WARM, Reply
from memlib.store import visits

_PROBLEM = (
    "a prompt did not reach mem, as the host was not connected to the `mem` MCP server. "
    "Approve or reconnect it with /mcp, or run `mem setup --hooks command`"
)


def is_cut_off(hook: Hook) -> bool:
    """Ask it during a turn, whose prompt would have marked the session as busy."""
    is_warm = WARM in hook.event.features or WARM in visits.told(hook.db, hook.session, visits.FEATURES)
    return is_warm and visits.state_of(hook.db, hook.session) == visits.IDLE


def report(hook: Hook) -> Reply | None:
    """The first step of a stop."""
    event = hook.event
    if event.subagent or event.continued or not is_cut_off(hook):
        return None
    if not hook.tell("missed prompts", ["reported"]):
        return None
    faults.record_warning(hook.workspace.paths, f"{event.host} {event.name}", _PROBLEM)
    return Reply(notice=f"mem: {_PROBLEM}")
