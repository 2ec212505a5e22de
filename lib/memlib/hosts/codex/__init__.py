"""Codex. It is never told to ask: it takes `ask` for a mistake, and runs the command."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import ClassVar

from memlib.base.paths import Environment, absolute
from memlib.base.record import Json
from memlib.hosts.interface import Host


class Codex(Host):
    title = "Codex"
    program = "codex"
    answers_once = True
    cheap_model = "gpt-6-luna"
    instruction_files = ("AGENTS.md", "AGENTS.override.md")
    loaded_instructions = (("AGENTS.override.md",), ("AGENTS.md",))
    instruction_characters = 32_000
    settings_folders = (".codex",)
    settings_variable = "CODEX_HOME"
    hook_files = ("hooks.json", "config.toml")
    reviews_hook_commands = True
    transcript_variables = (settings_variable,)
    tool_kinds: ClassVar[Mapping[str, str]] = {"exec_command": "shell"}
    session_variable = "CODEX_SESSION_ID"

    def user_instructions(self, env: Environment) -> str | None:
        return absolute(f"{env.get(self.settings_variable) or '~/.codex'}/AGENTS.md")

    def sessions_in_call(self, meta: Json, arguments: Json) -> list[object]:
        return [meta.get("sessionId")]

    def find_waker(self, env: Environment) -> Json | None:
        import shutil

        # A relative entry would let a repository supply the program.
        folders = filter(os.path.isabs, os.get_exec_path(env))
        program = shutil.which(self.program, path=os.pathsep.join(folders))
        kept = {name: env[name] for name in ("HOME", "PATH", self.settings_variable) if name in env}
        return {"program": program, "env": kept} if program else None

    def wake_command(self, program: str, session: str, text: str) -> list[str]:
        return [program, "queue", f"--thread={session}", f"--message={text}"]


HOST = Codex()
