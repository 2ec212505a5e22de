"""Gemini CLI. Nothing can wake its idle sessions."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import ClassVar

from memlib.base.paths import Environment, absolute
from memlib.base.record import Json
from memlib.hosts.interface import Event, Host, Reply, filled

_SHELL = "run_shell_command"


def user_folder(env: Environment) -> str:
    return absolute(f"{env.get('GEMINI_CLI_HOME') or '~'}/.gemini")


def exit_code(result: str) -> int:
    """Of a shell command. One that succeeds has none in its result."""
    found = re.findall(r"(?m)^Exit Code: (-?\d{1,9})", result[-500:])
    return int(found[-1]) if found else 0


def _typed(prompt: str) -> str:
    """Without a screen, it puts what other start hooks said before the first prompt."""
    return prompt.partition("</hook_context>")[2] if prompt.startswith("<hook_context>") else prompt


def _response(tool: object, response: Json) -> Json:
    result, shown = response.get("llmContent"), response.get("returnDisplay")
    if tool == _SHELL:
        return {"output": shown if isinstance(shown, str) else result, "exitCode": exit_code(str(result))}
    return {"output": result if isinstance(result, str) else shown}


class Gemini(Host):
    title = "Gemini CLI"
    program = "gemini"
    prompt_options = ("--prompt-interactive",)
    instruction_files = ("GEMINI.md",)
    loaded_instructions = (instruction_files,)
    imports_instructions = True
    settings_folders = (".gemini",)
    hook_files = ("settings.json",)
    hook_switches = ("hooksConfig",)
    transcript_variables = ("GEMINI_CLI_HOME",)
    event_kinds: ClassVar[Mapping[str, str]] = {
        "beforeagent": "prompt",
        "beforetool": "before_tool",
        "aftertool": "after_tool",
        "precompress": "before_compaction",
        "afteragent": "stop",
    }
    tool_kinds: ClassVar[Mapping[str, str]] = {
        _SHELL: "shell",
        "write_file": "edit",
        "replace": "edit",
        "read_file": "read",
    }
    added_arguments = ("wait_for_previous",)
    starts_again_after_compaction = False
    # Without a screen it joins a start's context to the first prompt, and on resume drops the two together.
    takes_no_context_at = ("start", "before_tool")
    shell_variable = "GEMINI_CLI"
    announces_call_ids = False

    def user_instructions(self, env: Environment) -> str | None:
        return f"{user_folder(env)}/GEMINI.md"

    def ignores(self, payload: Json) -> bool:
        """It announces an automatic compaction before every request, and drops what is added to a tool's error."""
        response = payload.get("tool_response")
        return payload.get("trigger") == "auto" or (
            isinstance(response, dict) and bool(response.get("error"))
        )

    def in_common_form(self, payload: Json) -> Json:
        common = payload | {"message": payload.get("prompt_response") or payload.get("message")}
        tool, given, response = (payload.get(f"tool_{part}") for part in ("name", "input", "response"))
        if isinstance(prompt := payload.get("prompt"), str):
            common["prompt"] = _typed(prompt)
        if payload.get("notification_type") == "ToolPermission":
            common["notification_type"] = "permission_prompt"
        # By its name alone, a tool of the server `mem_x` would pass for mem's.
        if isinstance(server := payload.get("mcp_context"), dict) and server.get("server_name") == "mem":
            common["tool_name"] = f"{self.own_tool_prefix}{server.get('tool_name')}"
        if tool == _SHELL and isinstance(given, dict) and "dir_path" in given:
            common["tool_input"] = given | {"workdir": given["dir_path"]}
        if isinstance(response, dict) and not response.get("error"):
            common["tool_response"] = _response(tool, response)
        return common

    def render(self, event: Event | None, reply: Reply) -> str:
        answer = filled(
            {
                "hookSpecificOutput": event
                and reply.context
                and {"hookEventName": event.name, "additionalContext": reply.context},
                "systemMessage": reply.notice,
                "decision": reply.decision or (reply.follow_up and "block"),
                "reason": reply.reason or reply.follow_up,
            }
        )
        return json.dumps(answer) if answer else ""


HOST = Gemini()
