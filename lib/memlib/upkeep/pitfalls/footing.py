"""The scripts, folders and configuration that a pitfall rests on.

An entry is a path from the project's root, or several with `|` between them of which one will do. `::NAME` after it
stands for a task that the file defines.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from memlib.base import files
from memlib.base.errors import MemError
from memlib.base.git import Checkout
from memlib.upkeep.pitfalls.forms import is_flag
from memlib.upkeep.pitfalls.programs import head_of
from memlib.upkeep.pitfalls.steps import steps_of

MAX_CHARACTERS = 1_000_000
_COMPOSE = "compose.yaml|compose.yml|docker-compose.yml|docker-compose.yaml"
_TASKS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "package.json"),
    "make": "Makefile|makefile|GNUmakefile",
    "just": "justfile|Justfile|.justfile",
    "task": "Taskfile.yml|Taskfile.yaml",
    "mise": "mise.toml|.mise.toml",
}
_CONFIGURATION = {
    "pnpm": "pnpm-lock.yaml",
    "yarn": "yarn.lock",
    "bun": "bun.lock|bun.lockb",
    "uv": "uv.lock",
    "poetry": "poetry.lock",
    "pipenv": "Pipfile",
    "bundle": "Gemfile",
    "nvm": ".nvmrc",
    "docker compose": _COMPOSE,
    "docker-compose": _COMPOSE,
}


def candidates(commands: list[str]) -> list[str]:
    """Whatever might be one. Only those that have been seen in the project count."""
    return list(dict.fromkeys(entry for command in commands for entry in _entries(command)))


def _entries(command: str) -> Iterator[str]:
    folder = ""
    for step in steps_of(command):
        head = head_of(step.words)
        named = [word.rpartition("=")[2] for word in step.words if not is_flag(word) or "=" in word]
        paths = [word for word in named if word not in head or re.search(r"[./]", word)]
        for path in (word for word in paths if re.fullmatch(r"[\w.][\w./-]*", word) and ".." not in word):
            yield os.path.normpath(os.path.join(folder, path))
        if step.program == "cd" and step.words[1:]:
            folder = step.words[1]
        for known in (
            _TASKS.get(step.program),
            _CONFIGURATION.get(step.program),
            _CONFIGURATION.get(" ".join(head[:2])),
        ):
            if known:
                entry = "|".join(os.path.join(folder, name) for name in known.split("|"))
                yield entry
                if known == _TASKS.get(step.program) and head[1:]:
                    yield f"{entry}::{head[-1]}"


def is_there(root: str, entry: str) -> bool:
    names, _, task = entry.partition("::")
    paths = [path for name in names.split("|") if os.path.exists(path := os.path.join(root, name))]
    if not task or not paths:
        return bool(paths)
    try:
        return bool(
            re.search(rf"(?<![\w:-]){re.escape(task)}(?![\w-])", files.read_text(paths[0], MAX_CHARACTERS))
        )
    except MemError:
        return True


def was_removed(checkout: Checkout, entry: str, since: str) -> bool:
    """For one that is missing: whether a commit has touched it since the fix worked."""
    if "::" in entry:
        return False
    return bool(checkout.git("rev-list", "-1", f"--since={since}", "HEAD", "--", *entry.split("|")))
