"""Handing the rest to an agent, in its own interface, where the user approves what it does."""

from __future__ import annotations

import os
import shutil

from memlib.base.paths import Environment
from memlib.hosts import assets, wired_hosts
from memlib.hosts.interface import Host

SKILL = "mem-prime-project"


def installed_hosts(env: Environment) -> list[Host]:
    path = env.get("PATH", os.defpath)
    return [host for host in wired_hosts().values() if shutil.which(host.program, path=path)]


def primer_command(host: Host) -> list[str]:
    """The prompt holds the skill's text, so it works where `mem setup` has not been run."""
    [skill] = [each for each in assets.skills("core") if each.name == SKILL]
    references = [f"({name})\n{text}" for name, text in skill.files.items() if name != "SKILL.md"]
    steps = "\n".join([skill.files["SKILL.md"].partition("\n---\n")[2].lstrip(), *references])
    prompt = f"`mem prime` has just run here, so do not run it again. Follow the skill {SKILL}:\n\n{steps}"
    return [host.program, *host.prompt_options, prompt]
