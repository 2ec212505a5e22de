"""Claude Code."""

from __future__ import annotations

from collections.abc import Collection

from memlib.base.paths import Environment, absolute
from memlib.base.record import Json
from memlib.hosts.interface import Event, Host

PLAIN_TOOL_PREFIX = Host.own_tool_prefix  # of the server that setup registers


class Claude(Host):
    title = "Claude Code"
    program = "claude"
    answers_once = True
    cheap_model = "haiku"
    instruction_files = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    loaded_instructions = (instruction_files, ("AGENTS.md",))
    imports_instructions = True
    settings_folders = (".claude",)
    settings_variable = "CLAUDE_CONFIG_DIR"
    hook_files = ("settings.json", "settings.local.json")
    has_warm_hooks = has_tool_hooks = True
    own_tool_prefix = "mcp__plugin_mem_mem__"  # of the plugin's server; the plain one is known too
    transcript_variables = (settings_variable,)
    session_variable = "CLAUDE_CODE_SESSION_ID"
    nesting_variables = ("CLAUDECODE",)
    client_name = "claude-code"
    call_id_meta = "claudecode/toolUseId"

    def user_instructions(self, env: Environment) -> str | None:
        return absolute(f"{env.get(self.settings_variable) or '~/.claude'}/CLAUDE.md")

    def ignores(self, payload: Json) -> bool:
        """Other hosts run the hooks in these settings too. Their own hooks answer them."""
        path = str(payload.get("transcript_path") or "")
        is_copilot = "timestamp" in payload and (not path or path.endswith("/events.jsonl"))
        return is_copilot or "cursor_version" in payload

    def in_common_form(self, payload: Json) -> Json:
        return payload | {"may_ask": True}

    def typed_rejections(self, event: Event, known: Collection[str]) -> dict[str, str]:
        from memlib.hosts.claude.rejections import typed_rejections

        return typed_rejections(event, known)

    def starts_idle(self, event: Event) -> bool:
        return event.source != "compact"

    def allows_waiter(self, env: Environment) -> bool:
        """`claude -p` would not exit before its waiter does."""
        return env.get("CLAUDE_CODE_ENTRYPOINT") != "sdk-cli"


HOST = Claude()
