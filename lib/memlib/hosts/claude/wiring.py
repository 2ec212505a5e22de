"""What mem puts in Claude Code's settings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from memlib.base import files
from memlib.base.paths import absolute
from memlib.base.record import Json
from memlib.hosts import assets
from memlib.hosts.claude import PLAIN_TOOL_PREFIX
from memlib.hosts.wakers import WAIT_SECONDS
from memlib.hosts.wiring import jsonc, launch
from memlib.hosts.wiring.features import CORE, Hook, hooks_of
from memlib.hosts.wiring.hooks import Hooks
from memlib.hosts.wiring.marketplace import SetupBesidePlugin
from memlib.hosts.wiring.servers import JsonServer
from memlib.hosts.wiring.setup import SERVER_ENTRY, Read, Wiring
from memlib.hosts.wiring.shelves import ON_REQUEST, Bundle, description_line
from memlib.hosts.wiring.stamped import Instructions

PLUGIN = "mem"
_OWN_TOOLS = f"{PLAIN_TOOL_PREFIX}.*"
HOOKS = {
    CORE: (
        Hook(event="SessionStart", is_lookout=True),
        Hook(event="SubagentStart"),
        Hook(event="UserPromptSubmit", is_frequent=True),
        Hook(event="PreToolUse", matcher=_OWN_TOOLS, is_frequent=True),
        Hook(
            event="PostToolUse",
            matcher=f"Read|Edit|MultiEdit|Write|NotebookEdit|Bash|apply_patch|{_OWN_TOOLS}",
            is_frequent=True,
        ),
        Hook(event="PostToolUseFailure", matcher="Bash", is_frequent=True),
        Hook(event="Stop", is_lookout=True),
        Hook(event="PreCompact"),
        Hook(event="SessionEnd", timeout=3),
        # Part of the core, since any session may add a watch. With no mail to expect, a waiter exits at once.
        Hook(event="SessionStart", program=launch.WAITER, timeout=WAIT_SECONDS),
        Hook(event="Stop", program=launch.WAITER, timeout=WAIT_SECONDS),
    ),
    # Always a command: a call goes ahead if its hook's server is not connected.
    "gate": (Hook(event="PreToolUse", program="mem-gate"),),
    "alerts": (Hook(event="Notification", matcher="permission_prompt|elicitation_dialog"),),
}


def _plugin_switches(settings: str) -> Json:
    """By `PLUGIN@MARKETPLACE`. Claude Code skips settings that it cannot read."""
    try:
        with open(settings, encoding="utf-8-sig", opener=files.regular_only) as file:
            switches = jsonc.get(file.read(1_000_000), ["enabledPlugins"])
    except (OSError, ValueError):
        return {}
    return switches if isinstance(switches, dict) else {}


class ClaudeSetup(SetupBesidePlugin):
    def is_plugin_enabled(self) -> bool:
        switches = _plugin_switches(f"{self.user_folder()}/settings.json")
        for name in self.host.hook_files if self.project else ():
            switches |= _plugin_switches(f"{self.folder}/{name}")
        return any(is_on for plugin, is_on in switches.items() if plugin.startswith(f"{PLUGIN}@"))

    def wiring(self, features: Sequence[str], read: Read) -> Wiring:
        project, folder = self.project, self.folder
        hooks = Hooks(f"{folder}/settings.json", self.name, hooks_of(HOOKS, features), warm=self.warm)
        if not project:
            servers = f"{folder if self.env.get(self.host.settings_variable) else absolute('~')}/.claude.json"
            server = JsonServer(servers, SERVER_ENTRY, ("mcpServers",))
            return Wiring(parts=[server, hooks, Instructions(f"{folder}/CLAUDE.md")])
        # A new CLAUDE.md would hide AGENTS.md, now or when the user writes one.
        own, shared = [f"{project}/CLAUDE.md", f"{folder}/CLAUDE.md"], f"{project}/AGENTS.md"
        chosen = next((path for path in own if read(path) is not None), shared)
        if re.search(r"(?m)^@(\.\.?/)?AGENTS\.md\s*$", read(chosen) or ""):
            chosen = shared
        return Wiring(
            parts=[
                JsonServer(f"{project}/.mcp.json", SERVER_ENTRY, ("mcpServers",)),
                hooks,
                Instructions(chosen),
            ],
            elsewhere=[Instructions(path) for path in (*own, shared) if path != chosen],
        )

    def steps_left(self) -> Iterator[str]:
        if self.project:
            yield "Restart Claude Code here, trust the folder, and approve the `mem` MCP server when asked."
        else:
            yield from super().steps_left()

    def command_bundle(self, name: str, command: assets.Text) -> Bundle:
        return {f"{name}.md": f"---\n{description_line(command)}{ON_REQUEST}---\n\n{command.body}"}


SETUP = ClaudeSetup
