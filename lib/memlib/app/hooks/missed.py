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


def report(hook: Hook) -> Reply | None:
    """The first step of a stop. A prompt would have marked the session as busy."""
    event = hook.event
    if WARM not in event.features or event.subagent or event.continued:
        return None
    if visits.state_of(hook.db, hook.session) != visits.IDLE or not hook.tell("missed prompts", ["reported"]):
        return None
    faults.record_warning(hook.workspace.paths, f"{event.host} {event.name}", _PROBLEM)
    return Reply(notice=f"mem: {_PROBLEM}")
