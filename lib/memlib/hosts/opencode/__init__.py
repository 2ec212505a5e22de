"""OpenCode, 1.x and 2.x. It has no hooks: mem's plugin, assets/opencode/mem.js, sends events and acts on replies."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from typing import ClassVar

from memlib.base.paths import Environment, absolute
from memlib.base.record import Json
from memlib.hosts.interface import PLUGIN_ARGUMENT, Event, Host, Reply, filled


class OpenCode(Host):
    title = "OpenCode"
    program = "opencode"
    prompt_options = ("--prompt",)
    answers_once = True
    loaded_instructions = (("AGENTS.md",),)
    settings_folders = (".opencode", "opencode")
    hook_files = ("plugins/mem.js",)
    has_warm_hooks = True
    transcript_variables = ("XDG_DATA_HOME", "OPENCODE_DB")
    tool_kinds: ClassVar[Mapping[str, str]] = {"patch": "edit"}
    added_arguments = (PLUGIN_ARGUMENT,)
    own_tool_prefix = "mem_"
    can_end_session = True
    shows_toasts = True
    session_variable = "OPENCODE_SESSION_ID"

    def user_instructions(self, env: Environment) -> str | None:
        return absolute(f"{env.get('XDG_CONFIG_HOME') or '~/.config'}/opencode/AGENTS.md")

    def render(self, event: Event | None, reply: Reply) -> str:
        answer = filled(reply.fields())
        return json.dumps(answer) if answer else ""

    def typed_rejections(self, event: Event, known: Collection[str]) -> dict[str, str]:
        """The plugin reports one as a failure with a message."""
        is_new = event.failed and event.message and event.call_id not in known
        return {event.call_id: event.message} if is_new else {}

    def sessions_in_call(self, meta: Json, arguments: Json) -> list[object]:
        """1.x tells a server nothing, so the plugin adds an argument."""
        return [meta.get("ai.opencode/sessionID"), arguments.get(PLUGIN_ARGUMENT)]


HOST = OpenCode()
