"""Cursor. Nothing can wake its idle sessions."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import ClassVar

from memlib.base.record import Json
from memlib.hosts.interface import Event, Host, Reply, filled

_UNUSED = "afteragentresponse afterfileedit aftershellexecution aftermcpexecution beforereadfile".split()


class Cursor(Host):
    records_results = False
    title = "Cursor"
    program = "cursor-agent"
    loaded_instructions = (("AGENTS.md",),)
    settings_folders = (".cursor",)
    hook_files = ("hooks.json",)
    event_kinds: ClassVar[Mapping[str, str]] = {
        "beforesubmitprompt": "prompt",
        "beforemcpexecution": "before_tool",
        "beforeshellexecution": "before_tool",
        "subagentstart": "unused",  # no answer to it reaches the sub-agent
        **dict.fromkeys(_UNUSED, "unused"),
    }
    tool_kinds: ClassVar[Mapping[str, str]] = {"delete": "edit"}
    own_tool_prefix = "MCP:"
    starts_again_after_compaction = False
    session_variable = "CURSOR_CONVERSATION_ID"
    shell_variable = "CURSOR_AGENT"
    projects_variable = "WORKSPACE_FOLDER_PATHS"
    announces_call_ids = False

    def in_common_form(self, payload: Json) -> Json:
        name, roots = str(payload.get("hook_event_name")).lower(), payload.get("workspace_roots")
        common = dict(payload)
        if isinstance(roots, list) and roots and roots[0] and isinstance(roots[0], str):
            common["cwd"] = roots[0]
        if name == "beforeshellexecution":
            common |= {"tool_name": "Shell", "tool_input": payload}
        if name.endswith("execution"):
            common["may_ask"] = True
        if payload.get("loop_count"):
            common["stop_hook_active"] = True
        return common

    def render(self, event: Event | None, reply: Reply) -> str:
        """It wants JSON even when there is nothing to say."""
        kind = event.kind if event else ""
        answer = {
            "continue": kind == "prompt",
            "additional_context": reply.context,
            "permission": reply.decision,
            "agent_message": reply.reason,  # read only with a denial
            "user_message": reply.reason,
            "followup_message": reply.follow_up,
        }
        return json.dumps(filled(answer))


HOST = Cursor()
