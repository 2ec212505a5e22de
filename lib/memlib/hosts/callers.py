"""Which session a shell command or an MCP call comes from."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from memlib.base.ids import text_key
from memlib.base.record import Json
from memlib.base.text import storable

if TYPE_CHECKING:
    from memlib.hosts.events import Event

# Claude Code's is last: the others may have been started from its shell, and so have it as well.
_SESSION_VARIABLES = {
    "OPENCODE_SESSION_ID": "opencode",
    "CODEX_SESSION_ID": "codex",
    "CLAUDE_CODE_SESSION_ID": "claude",
}
_SESSION_META = {"sessionId": "codex", "ai.opencode/sessionID": "opencode"}
_CALL_ID_META = "claudecode/toolUseId"
PLUGIN_ARGUMENT = "_session"  # added by the plugin, since OpenCode 1.x tells a server nothing


class Caller(NamedTuple):
    session: str
    host: str


def caller_in_environment(env: Mapping[str, str]) -> Caller | None:
    return next((Caller(env[name], host) for name, host in _SESSION_VARIABLES.items() if env.get(name)), None)


def in_agent_shell(env: Mapping[str, str]) -> bool:
    """Cursor marks its agent's shell, but names no session."""
    return bool(caller_in_environment(env) or env.get("CURSOR_AGENT"))


def project_in_environment(env: Mapping[str, str]) -> str | None:
    """Cursor may start a server outside the project."""
    return env.get("WORKSPACE_FOLDER_PATHS", "").split(",")[0] or None


def caller_named_in_call(meta: Json, arguments: Json) -> Caller | None:
    named = [(meta.get(key), host) for key, host in _SESSION_META.items()]
    named.append((arguments.get(PLUGIN_ARGUMENT), "opencode"))
    return next(
        (Caller(storable(each), host) for each, host in named if each and isinstance(each, str)), None
    )


def _content_key(tool: str, arguments: Json) -> str:
    return str(text_key(tool + json.dumps(arguments, sort_keys=True)))


def announced_key(event: Event) -> str:
    """What a before-tool event shares with the MCP call that follows: its id, or for Cursor only its content."""
    if event.host == "cursor":
        return _content_key(event.tool.rpartition(":")[2], event.tool_input)
    return event.call_id


def arriving_key(tool: str, meta: Json, arguments: Json) -> str:
    return str(meta.get(_CALL_ID_META) or _content_key(tool, arguments))
