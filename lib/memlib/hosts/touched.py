"""The files that a tool call read or changed."""

from __future__ import annotations

import os
import re

from memlib.hosts.events import Event

MAX_FILES = 8
PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "target_file")
_PATCH_KEYS = ("command", "patchText", "patch", "input")
PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"
_COMMAND_CHARACTERS = 2_000


def touched_files(event: Event, root: str) -> list[str]:
    """From the repository's root. Of a shell command, these are the words that name a file."""
    given = {key: value for key, value in event.tool_input.items() if isinstance(value, str)}
    folder = os.path.join(event.cwd, given.get("workdir") or given.get("working_directory") or "")
    named = [given[key] for key in PATH_KEYS if key in given]
    script = next((given[key] for key in _PATCH_KEYS if key in given), "")
    if "*** Begin Patch" in script:
        named += [path.strip() for path in re.findall(PATCHED_FILE, script)]
    elif script:
        words = re.findall(r"""'([^']*)'|"([^"]*)"|([^\s;|&<>()'"=]+)""", script[:_COMMAND_CHARACTERS])
        removes = bool(re.search(r"\b(rm|mv)\s", script))  # then the file is no longer there to be seen
        named += [
            word
            for word in map("".join, words)
            if os.path.isfile(os.path.join(folder, word)) or (removes and "." in word)
        ]
    wholes = (os.path.realpath(os.path.join(folder, path)) for path in named if "\0" not in path)
    inside = (
        whole.removeprefix(root + "/")
        for whole in wholes
        if whole.startswith(root + "/") and not os.path.isdir(whole)
    )
    return list(dict.fromkeys(inside))[:MAX_FILES]
