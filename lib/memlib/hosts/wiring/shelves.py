"""Skills and slash commands, as the files that a host gets."""

from __future__ import annotations

import json

from memlib.hosts import assets

PREFIX = "mem-"
SKILL_FILE = "SKILL.md"
COMMAND_ENDINGS = (".md", ".toml")

# The files of one skill or command, by their paths from the folder that holds all such.
Bundle = dict[str, str]

ON_REQUEST = "disable-model-invocation: true\n"  # or its description would cost context in every session
TYPED_TEXT = "(what the user typed with this command, if anything)"


def skill_bundles(level: str) -> dict[str, Bundle]:
    return {
        skill.name: {f"{skill.name}/{path}": text for path, text in skill.files.items()}
        for skill in assets.skills(level)
    }


def description_line(command: assets.Text) -> str:
    """For its front matter."""
    return f"description: {json.dumps(command.description, ensure_ascii=False)}\n"


def command_as_skill(name: str, command: assets.Text) -> Bundle:
    """For a host without commands: a skill that loads only when it is named."""
    head = f"---\nname: {name}\n{description_line(command)}{ON_REQUEST}---\n\n"
    return {f"{name}/{SKILL_FILE}": head + command.filled(TYPED_TEXT)}
