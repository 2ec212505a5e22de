"""What a tool call of any host would do."""

from __future__ import annotations

import os
import re

from memlib.base.record import Json, Record
from memlib.hosts import get_host
from memlib.hosts.interface import Event
from memlib.hosts.touched import PATCHED_FILE, PATH_KEYS

_KINDS = {
    **dict.fromkeys(("bash", "shell"), "shell"),
    **dict.fromkeys(("edit", "multiedit", "write", "notebookedit", "apply_patch"), "edit"),
    "read": "read",
}
_CONTENT_KEYS = ("content", "contents", "file_text", "new_string", "newString", "new_str", "new_source")


class Action(Record):
    kind: str  # edit, shell, read, own (one of mem's tools) or other
    tool: str  # as the host spells it, but mem's own by their bare names
    cwd: str
    paths: list[str]  # absolute; of an edit or a read
    content: str  # the text that an edit would add
    command: str
    arguments: Json | None = None  # all of the tool's, as the host sent them


def _own_name(tool: str, hosts_prefix: str) -> str | None:
    names = (tool.removeprefix(prefix) for prefix in ("mcp__mem__", hosts_prefix) if tool.startswith(prefix))
    return next((name for name in names if re.fullmatch(r"\w+", name)), None)


def action_of(event: Event) -> Action:
    given = {key: value for key, value in event.tool_input.items() if isinstance(value, str)}
    host, name = get_host(event.host), event.tool.lower()
    own = _own_name(event.tool, host.own_tool_prefix)
    kind = "own" if own else host.tool_kinds.get(name) or _KINDS.get(name, "other")
    cwd = os.path.join(event.cwd, given.get("workdir") or given.get("working_directory") or "")
    named = [given[key] for key in PATH_KEYS if key in given] if kind in ("edit", "read") else []
    texts = [given[key] for key in _CONTENT_KEYS if key in given] if kind == "edit" else []
    script = given.get("command") or given.get("patchText") or given.get("cmd") or ""
    if kind == "edit" and script:
        named += [path.strip() for path in re.findall(PATCHED_FILE, script)]
        texts += re.findall(r"(?m)^\+(.*)", script)
    if kind == "edit":
        edits = event.tool_input.get("edits")
        parts = edits if isinstance(edits, list) else []
        texts += [str(part.get("new_string", "")) for part in parts if isinstance(part, dict)]
    return Action(
        kind=kind,
        tool=own or event.tool,
        cwd=os.path.normpath(cwd),
        arguments=event.tool_input,
        paths=[os.path.normpath(os.path.join(cwd, path)) for path in named],
        content="\n".join(texts),
        command=script if kind == "shell" else "",
    )
