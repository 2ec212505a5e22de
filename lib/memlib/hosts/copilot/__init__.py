"""GitHub Copilot CLI. Nothing can wake its idle sessions."""

from __future__ import annotations

import json
import re

from memlib.base.paths import Environment, absolute
from memlib.base.record import Json
from memlib.hosts.interface import Event, Host, Reply, filled

SHELL_STATUS = r"\n?<[^<>\n]*exit code (-?\d{1,9})>\Z"  # ends a command's output


def _response(result: Json) -> Json:
    output = str(result.get("text_result_for_llm") or "")
    if not (status := re.search(SHELL_STATUS, output[-200:])):
        return {"output": output}
    return {"output": output.removesuffix(status[0]), "exitCode": int(status[1])}


class Copilot(Host):
    title = "Copilot CLI"
    program = "copilot"
    prompt_options = ("--interactive",)
    instruction_files = ("AGENTS.md", ".github/copilot-instructions.md")
    loaded_instructions = ((*instruction_files, "CLAUDE.md", "GEMINI.md"),)
    imports_instructions = True
    settings_folders = (".copilot", ".github")
    settings_variable = "COPILOT_HOME"
    hook_files = ("hooks/mem.json", "settings.json", "copilot/settings.json", "copilot/settings.local.json")
    transcript_variables = (settings_variable,)
    overlaps_events = True
    own_tool_prefix = "mem-"
    starts_again_after_compaction = False
    session_variable = "COPILOT_AGENT_SESSION_ID"
    announces_call_ids = False

    def user_instructions(self, env: Environment) -> str | None:
        return absolute(f"{env.get(self.settings_variable) or '~/.copilot'}/copilot-instructions.md")

    def in_common_form(self, payload: Json) -> Json:
        common = payload | {"may_ask": True}
        if parent := payload.get("parent_agent_id"):  # a sub-agent gives its own id as the session's
            common["session_id"] = parent
        if "agentName" in payload:  # the one event that does not name itself
            common.setdefault("hook_event_name", "SubagentStart")
        if payload.get("source") == "new":
            common["source"] = "startup"
        if isinstance(given := payload.get("tool_input"), str) and "*** Begin Patch" in given[:100]:
            common["tool_input"] = {"patchText": given}
        if isinstance(result := payload.get("tool_result"), dict):
            common["tool_response"] = _response(result)
        return common

    def render(self, event: Event | None, reply: Reply) -> str:
        answer = filled(
            {
                "additionalContext": reply.context,
                "permissionDecision": reply.decision,
                "permissionDecisionReason": reply.reason,
                "decision": reply.follow_up and "block",
                "reason": reply.follow_up,
            }
        )
        progress = {"type": "progress", "message": reply.notice} if reply.notice else {}  # shown to the user
        return "\n".join(json.dumps(line) for line in (progress, answer) if line)


HOST = Copilot()
