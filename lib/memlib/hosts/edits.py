"""The text that a tool call of any host replaces, and what it puts there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from memlib.hosts.touched import PATCHED_FILE, PATH_KEYS

_OLD_KEYS = ("old_string", "oldString", "old_str")
_NEW_KEYS = ("new_string", "newString", "new_str", "new_source", "content", "contents", "file_text")


class Edit(NamedTuple):
    path: str  # as the call spells it
    old: str | None  # none if the whole file is written
    new: str


def edits_in(arguments: object, path: str = "") -> Iterator[Edit]:
    """`arguments` are a call's, or the text of its patch."""
    if isinstance(arguments, str):
        yield from _patched(arguments)
    if not isinstance(arguments, dict):
        return
    given = {key: value for key, value in arguments.items() if isinstance(value, str)}
    path = next((given[key] for key in PATH_KEYS if key in given), path)
    old, new = (next((given[key] for key in keys if key in given), None) for keys in (_OLD_KEYS, _NEW_KEYS))
    if new is not None:
        yield Edit(path, old, new)
    elif isinstance(parts := arguments.get("edits"), list):
        for part in parts:
            yield from edits_in(part, path)
    else:
        for value in given.values():
            yield from edits_in(value)


def _patched(patch: str) -> Iterator[Edit]:
    _, *pieces = re.split(PATCHED_FILE, patch)
    for path, body in zip(pieces[::2], pieces[1::2], strict=True):
        if f"*** Add File: {path}" in patch and not body.startswith(
            "\n+"
        ):  # an archived patch has a new file as it is
            yield Edit(path.strip(), None, body.removeprefix("\n"))
            continue
        for hunk in re.split(r"(?m)^@@.*", body):
            lines = hunk.split("\n")
            old, new = ("\n".join(line[1:] for line in lines if line[:1] in (sign, " ")) for sign in "-+")
            if old != new:
                yield Edit(path.strip(), old, new)
