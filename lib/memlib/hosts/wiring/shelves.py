"""Where each host looks for skills and slash commands, and the form in which it takes them."""

from __future__ import annotations

import json

from memlib.base.paths import absolute
from memlib.hosts import assets
from memlib.hosts.wiring.catalog import host_folder

PREFIX = "mem-"
SKILL_FILE = "SKILL.md"

# The files of one skill or command, by their paths from the folder that holds all such.
Bundle = dict[str, str]

_ALSO_READS = {"opencode": (".claude", ".agents"), "cursor": (".claude", ".agents", ".codex")}
_ON_REQUEST = "disable-model-invocation: true\n"  # or its description would cost context in every session
_TYPED_TEXT = "(what the user typed with this command, if anything)"


def skill_folder(host: str, project: str | None) -> str:
    base = f"{project or absolute('~')}/.agents" if host == "codex" else host_folder(host, project)
    return f"{base}/skills"


def borrowed_folders(host: str, project: str | None) -> list[str]:
    """Other hosts' skill folders that this one reads as well."""
    return [f"{project or absolute('~')}/{name}/skills" for name in _ALSO_READS.get(host, ())]


def command_folder(host: str, project: str | None) -> str:
    """Codex has no commands, so it gets skills, in a folder that OpenCode does not read."""
    return f"{host_folder(host, project)}/{'skills' if host == 'codex' else 'commands'}"


def skill_bundles(level: str) -> dict[str, Bundle]:
    return {
        skill.name: {f"{skill.name}/{path}": text for path, text in skill.files.items()}
        for skill in assets.skills(level)
    }


def _command(host: str, name: str, command: assets.Text) -> Bundle:
    description = f"description: {json.dumps(command.description, ensure_ascii=False)}\n"
    if host == "codex":
        head = f"---\nname: {name}\n{description}{_ON_REQUEST}---\n\n"
        return {
            f"{name}/{SKILL_FILE}": head + command.filled(_TYPED_TEXT),
            f"{name}/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
        }
    if host == "cursor":
        return {f"{name}.md": command.filled(_TYPED_TEXT)}
    return {f"{name}.md": f"---\n{description}{_ON_REQUEST * (host == 'claude')}---\n\n{command.body}"}


def command_bundles(host: str) -> dict[str, Bundle]:
    return {PREFIX + each.name: _command(host, PREFIX + each.name, each) for each in assets.commands()}
