"""Hooks that a host delivers as calls of an MCP tool: what setup writes, and the event that a call stands for."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress

from memlib.base import files
from memlib.base.record import Json
from memlib.hosts import callers, wired_hosts

TYPE = "mcp_tool"
TOOL = "hook"  # in no list of tools, so no model is offered it

# The host fills in each as text: JSON for an object, and nothing for a field that the event lacks.
_FIELDS = (
    "hook_event_name session_id prompt_id agent_id cwd transcript_path cursor_version "
    "prompt tool_name tool_use_id tool_input tool_response error"
).split()


def arguments_for(host: str, features: Sequence[str]) -> Json:
    named = {"with": ",".join(features)} if features else {}
    return {"host": host} | named | {field: f"${{{field}}}" for field in _FIELDS}


def event_in(arguments: Json) -> bytes:
    """As a command would have read it."""
    event = {field: arguments[field] for field in _FIELDS if arguments.get(field)}
    if str(event.get("tool_response")).startswith(("{", "[")):
        with suppress(ValueError, TypeError, RecursionError):
            event["tool_response"] = json.loads(event["tool_response"])
    return json.dumps(event).encode()


def is_from_a_hook(client: str, meta: Json, arguments: Json) -> bool:
    """Only from a host that has such hooks. It marks the calls that its model makes, and not those of its hooks."""
    is_unmarked = any(
        host.has_tool_hooks and host.client_name == client and host.call_id_meta not in meta
        for host in wired_hosts().values()
    )
    return is_unmarked and callers.caller_named_in_call(meta, arguments) is None


def are_in(path: str) -> bool:
    """Whether a settings file has such hooks."""
    try:
        with open(path, "rb", opener=files.regular_only) as file:
            return f'"{TYPE}"'.encode() in file.read(1_000_000)
    except OSError:
        return False
