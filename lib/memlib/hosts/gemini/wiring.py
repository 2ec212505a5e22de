"""What mem puts in Gemini CLI's settings. It shows its model a server's instructions whole, so GEMINI.md needs none."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

from memlib.base.record import Json
from memlib.hosts import assets
from memlib.hosts.gemini import user_folder
from memlib.hosts.wiring.features import CORE, Hook, hooks_of
from memlib.hosts.wiring.hooks import Hooks
from memlib.hosts.wiring.part import Together
from memlib.hosts.wiring.servers import JsonServer
from memlib.hosts.wiring.setup import SERVER_ENTRY, Read, Setup, Wiring
from memlib.hosts.wiring.shelves import Bundle

HOOKS = {
    CORE: (
        Hook(event="SessionStart"),
        Hook(event="BeforeAgent"),
        Hook(event="BeforeTool", matcher="^mcp_mem_"),
        Hook(
            event="AfterTool"
        ),  # of every tool, since the gate's advice on any of them comes with its result
        Hook(event="AfterAgent"),
        Hook(event="PreCompress", matcher="manual"),
        Hook(event="SessionEnd", timeout=3),
    ),
    "gate": (Hook(event="BeforeTool", program="mem-gate"),),
    "alerts": (Hook(event="Notification"),),
}


class GeminiHooks(Hooks):
    def _entry(self, hook: Hook, command: str) -> Json:
        """It counts milliseconds, and would show the user the whole command of a hook that has no name."""
        entry = super()._entry(hook.replace(timeout=hook.timeout * 1000), command)
        return entry | {"hooks": [{"name": hook.program.replace(" ", "-")} | entry["hooks"][0]]}


class GeminiSetup(Setup):
    also_reads = (".agents",)

    def user_folder(self) -> str:
        return user_folder(self.env)

    def wiring(self, features: Sequence[str], read: Read) -> Wiring:
        settings = f"{self.folder}/settings.json"
        server = JsonServer(settings, SERVER_ENTRY, ("mcpServers",))
        return Wiring(parts=[Together(server, GeminiHooks(settings, self.name, hooks_of(HOOKS, features)))])

    def steps_left(self) -> Iterator[str]:
        if self.project:
            yield "Restart Gemini CLI here and trust the folder."
        else:
            yield "Restart Gemini CLI. It connects to mem only in folders that you trust."

    def command_bundle(self, name: str, command: assets.Text) -> Bundle:
        description = json.dumps(command.description, ensure_ascii=False)
        return {
            f"{name}.toml": f"description = {description}\nprompt = '''\n{command.filled('{{args}}')}'''\n"
        }


SETUP = GeminiSetup
