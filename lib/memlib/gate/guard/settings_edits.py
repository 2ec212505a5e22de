"""Whether an edit to a host's JSON settings leaves mem's hooks as they are."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from memlib.base.record import Json
from memlib.hosts import hook_switches
from memlib.hosts.actions import Action

_OWN_COMMAND = r"\bmem(?:-gate|\W.*\bhook)\b"
_SWITCH = r"disableAllHooks|MEM_\w+|PATH|HOME|XDG_\w+|PYTHON\w+"


def spares_gate(action: Action, before: str) -> bool:
    """False too if the outcome cannot be foreseen."""
    try:
        return set(_vitals(json.loads(_edited(action, before)))) == set(_vitals(json.loads(before)))
    except (ValueError, RecursionError):
        return False


def _vitals(value: object, place: str = "") -> Iterator[str]:
    """mem's hooks, each with its event and matcher, and the settings that they run under."""
    if isinstance(value, list):
        for item in value:
            yield from _vitals(item, place)
    elif isinstance(value, dict):
        if re.search(_OWN_COMMAND, str(value.get("command"))):
            yield place + json.dumps(value, sort_keys=True)
        for key, item in value.items():
            if key in ("version", *hook_switches()) or (re.fullmatch(_SWITCH, key) and item is not False):
                yield f"{place}/{key}={item}"
            yield from _vitals(item, f"{place}[{value.get('matcher')}]/{key}")


def _edited(action: Action, text: str) -> str:
    given = action.arguments or {}
    if len(action.paths) != 1:
        raise ValueError
    if given.keys() & {"content", "contents", "file_text"}:
        return action.content
    for old, new in _replacements(given):
        if not old or text.count(old) != 1:
            raise ValueError
        text = text.replace(old, new)
    return text


def _replacements(given: Json) -> list[tuple[str, str]]:
    patch = str(given.get("command") or given.get("patchText") or "")
    if "*** Update File:" in patch and "*** Delete File:" not in patch:
        hunks = re.findall(r"(?m)(?:^(?:[ +-].*)?\n)+", patch)
        return [(_side(hunk, "+"), _side(hunk, "-")) for hunk in hunks if hunk.strip()]
    edits = given["edits"] if isinstance(given.get("edits"), list) else [given]
    return [
        (
            str(edit.get("old_string", edit.get("oldString", edit.get("old_str", "")))),
            str(edit.get("new_string", edit.get("newString", edit.get("new_str", "")))),
        )
        for edit in edits
        if isinstance(edit, dict)
    ]


def _side(hunk: str, left_out: str) -> str:
    return "\n".join(line[1:] for line in hunk.split("\n")[:-1] if not line.startswith(left_out))
