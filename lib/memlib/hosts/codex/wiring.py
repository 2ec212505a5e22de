"""What mem puts in Codex's settings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memlib.base.paths import absolute
from memlib.hosts import assets
from memlib.hosts.wiring import launch
from memlib.hosts.wiring.features import CORE, Hook, hooks_of
from memlib.hosts.wiring.hooks import Hooks
from memlib.hosts.wiring.servers import TomlServer
from memlib.hosts.wiring.setup import SERVER_ENTRY, Read, Setup, Wiring
from memlib.hosts.wiring.shelves import Bundle, command_as_skill
from memlib.hosts.wiring.stamped import Instructions

HOOKS = {
    # Codex names the session in each MCP call, so no hook has to announce the call.
    CORE: (
        Hook(event="SessionStart"),
        Hook(event="SubagentStart"),
        Hook(event="UserPromptSubmit"),
        Hook(
            event="PostToolUse",
            matcher="Read|Edit|MultiEdit|Write|NotebookEdit|Bash|apply_patch|mcp__mem__.*",
        ),
        Hook(event="Stop"),
        Hook(event="PreCompact"),
        Hook(event="SessionEnd", timeout=3),  # the most that Codex allows
    ),
    "gate": (Hook(event="PreToolUse", program="mem-gate"),),
    "alerts": (Hook(event="PermissionRequest"),),
}


class CodexSetup(Setup):
    def wiring(self, features: Sequence[str], read: Read) -> Wiring:
        project, folder = self.project, self.folder
        return Wiring(
            parts=[
                TomlServer(f"{folder}/config.toml", SERVER_ENTRY | {"env_vars": launch.server_variables()}),
                Hooks(f"{folder}/hooks.json", self.name, hooks_of(HOOKS, features)),
                Instructions(f"{project or folder}/AGENTS.md"),
            ]
        )

    def steps_left(self) -> Iterator[str]:
        yield "Restart Codex" + (" here and trust the project." if self.project else ".")
        yield 'Accept mem\'s hooks at "Hooks need review". Until then, `codex exec` skips them silently.'

    def steps_for_skills(self) -> Iterator[str]:
        yield from super().steps_for_skills()
        yield "Codex's sandbox keeps `mem` from saving: approve its commands, or let it write to mem's data folder."

    def skill_folder(self) -> str:
        return f"{self.project or absolute('~')}/.agents/skills"

    def command_folder(self) -> str:
        """Codex has no commands, so it gets skills, in a folder that OpenCode does not read."""
        return f"{self.folder}/skills"

    def command_bundle(self, name: str, command: assets.Text) -> Bundle:
        policy = {f"{name}/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"}
        return command_as_skill(name, command) | policy


SETUP = CodexSetup
