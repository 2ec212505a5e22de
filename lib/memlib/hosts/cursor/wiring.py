"""What mem puts in Cursor's settings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memlib.hosts import assets
from memlib.hosts.wiring.features import CORE, Hook, hooks_of
from memlib.hosts.wiring.hooks import VersionedHooks
from memlib.hosts.wiring.part import Part
from memlib.hosts.wiring.servers import JsonServer
from memlib.hosts.wiring.setup import SERVER_ENTRY, Read, Setup, Wiring
from memlib.hosts.wiring.shelves import TYPED_TEXT, Bundle
from memlib.hosts.wiring.stamped import Instructions

HOOKS = {  # none for alerts: Cursor has no event for a wait
    CORE: (
        Hook(event="sessionStart"),
        Hook(event="beforeSubmitPrompt"),
        Hook(event="preToolUse", matcher="MCP:.*"),
        Hook(event="postToolUse"),
        Hook(event="postToolUseFailure"),
        Hook(event="preCompact"),
        Hook(event="stop"),
        Hook(event="sessionEnd"),
    ),
    "gate": (Hook(event="preToolUse", program="mem-gate"),),
}


class CursorSetup(Setup):
    also_reads = (".claude", ".agents", ".codex")

    def wiring(self, features: Sequence[str], read: Read) -> Wiring:
        project, folder = self.project, self.folder
        parts: list[Part] = [
            JsonServer(f"{folder}/mcp.json", SERVER_ENTRY, ("mcpServers",)),
            VersionedHooks(f"{folder}/hooks.json", self.name, hooks_of(HOOKS, features)),
        ]
        return Wiring(parts=[*parts, Instructions(f"{project}/AGENTS.md")] if project else parts)

    def steps_left(self) -> Iterator[str]:
        if self.project:
            yield "Restart Cursor, trust the workspace, and enable the `mem` MCP server in its settings."
        else:
            yield from super().steps_left()
            yield "Cursor keeps user rules in its settings: paste in the instructions from `mem setup --print`."

    def command_bundle(self, name: str, command: assets.Text) -> Bundle:
        return {f"{name}.md": command.filled(TYPED_TEXT)}


SETUP = CursorSetup
