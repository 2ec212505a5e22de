"""What mem puts in Copilot CLI's settings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memlib.base.paths import absolute
from memlib.hosts import assets, tool_hooks
from memlib.hosts.wiring.features import CORE, Hook, hooks_of
from memlib.hosts.wiring.hooks import VersionedHooks
from memlib.hosts.wiring.servers import JsonServer
from memlib.hosts.wiring.setup import SERVER_ENTRY, Read, Setup, Wiring
from memlib.hosts.wiring.shelves import Bundle, command_as_skill
from memlib.hosts.wiring.stamped import Instructions

_OWN_TOOLS = "mem-.*"
# Under these spellings, events and tools come with Claude Code's names.
HOOKS = {
    CORE: (
        Hook(event="SessionStart"),
        Hook(event="SubagentStart"),
        Hook(event="UserPromptSubmit"),
        Hook(event="PreToolUse", matcher=_OWN_TOOLS),  # a server may outlive its first session
        Hook(event="PostToolUse", matcher=f"Read|Edit|Write|Bash|{_OWN_TOOLS}"),
        Hook(event="Stop"),
        Hook(event="PreCompact"),
        Hook(event="SessionEnd", timeout=3),
    ),
    "gate": (Hook(event="PreToolUse", program="mem-gate"),),
    "alerts": (Hook(event="Notification", matcher="permission_prompt|elicitation_dialog"),),
}


class _SharedServer(JsonServer):
    essential = False  # the entry may be there for Claude Code alone


class CopilotSetup(Setup):
    @property
    def folder(self) -> str:
        return f"{self.project}/.github" if self.project else self.user_folder()

    def wiring(self, features: Sequence[str], read: Read) -> Wiring:
        project, folder, group = self.project, self.folder, ("mcpServers",)
        hooks = VersionedHooks(f"{folder}/hooks/mem.json", self.name, hooks_of(HOOKS, features))
        if not project:
            server = JsonServer(f"{folder}/mcp-config.json", SERVER_ENTRY, group)
            return Wiring(parts=[server, hooks, Instructions(f"{folder}/copilot-instructions.md")])
        # It reads its own list of servers only while there is no .mcp.json.
        own = JsonServer(f"{folder}/mcp.json", SERVER_ENTRY, group)
        shared = _SharedServer(self.borrowed_files()[0], SERVER_ENTRY, group)
        rest = [hooks, Instructions(f"{project}/AGENTS.md")]
        if read(shared.path) is None:
            return Wiring(parts=[own, *rest])
        return Wiring(parts=[shared, *rest], elsewhere=[own])

    def steps_left(self) -> Iterator[str]:
        yield "Restart Copilot CLI" + (" here and trust the folder." if self.project else ".")
        if self.project and tool_hooks.are_in(f"{self.project}/.claude/settings.json"):
            yield (
                "Copilot CLI warns of .claude/settings.json, and skips all of it, while it has warm hooks. "
                "To end that: mem setup claude --hooks command"
            )

    def borrowed_files(self) -> list[str]:
        return [f"{self.project}/.mcp.json"] if self.project else []

    def borrowed_folders(self) -> list[str]:
        if self.project:
            return [f"{self.project}/{name}/skills" for name in (".claude", ".agents")]
        return [absolute("~/.agents/skills")]

    def command_folder(self) -> str:
        return self.skill_folder()

    def command_bundle(self, name: str, command: assets.Text) -> Bundle:
        return command_as_skill(name, command)


SETUP = CopilotSetup
