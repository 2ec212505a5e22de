"""Handing the rest to an agent, in its own interface, where the user approves what it does."""

from __future__ import annotations

import shutil

from memlib.hosts import assets

SKILL = "mem-prime-project"
# Each client's program, and the options after which it takes the first prompt of a session.
CLIENTS = {"claude": [], "codex": [], "opencode": ["--prompt"], "cursor-agent": []}


def installed_clients() -> list[str]:
    return [client for client in CLIENTS if shutil.which(client)]


def primer_command(client: str) -> list[str]:
    """The prompt holds the skill's text, so it works where `mem setup` has not been run."""
    [skill] = [each for each in assets.skills("core") if each.name == SKILL]
    references = [f"({name})\n{text}" for name, text in skill.files.items() if name != "SKILL.md"]
    steps = "\n".join([skill.files["SKILL.md"].partition("\n---\n")[2].lstrip(), *references])
    prompt = f"`mem prime` has just run here, so do not run it again. Follow the skill {SKILL}:\n\n{steps}"
    return [client, *CLIENTS[client], prompt]
