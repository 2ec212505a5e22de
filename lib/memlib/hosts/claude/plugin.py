"""The manifest of the Claude Code plugin, made from what setup wires.

The plugin is the `assets` folder, so its skills and commands are the files that setup copies. After a change to
the hooks, run:

    python -m memlib.hosts.claude.plugin > lib/memlib/assets/.claude-plugin/plugin.json
"""

from __future__ import annotations

import json

from memlib.base.record import Json
from memlib.hosts import assets, tool_hooks
from memlib.hosts.claude import HOST, PLAIN_TOOL_PREFIX
from memlib.hosts.claude.wiring import HOOKS, PLUGIN
from memlib.hosts.wiring import launch, servers
from memlib.hosts.wiring.features import CORE
from memlib.hosts.wiring.hooks import Hooks

_FUNCTIONS = '. "$CLAUDE_PLUGIN_ROOT/claude/plugin.sh"'


def _handler(as_set_up: Json) -> Json:
    if as_set_up["type"] == tool_hooks.TYPE:
        return as_set_up | {"server": f"plugin:{PLUGIN}:{servers.NAME}"}
    return as_set_up | {"command": f"{_FUNCTIONS}; is_needed || exit 0; {as_set_up['command']}"}


def _hooks() -> Json:
    """Never the gate: a second one would have to stand back for setup's, and could do so wrongly."""
    notice = {"type": "command", "command": f"{_FUNCTIONS}; say_once_if_missing"}
    events: Json = {"SessionStart": [{"hooks": [notice]}]}
    for event, entry in Hooks("", "claude", list(HOOKS[CORE]), warm=True).wanted.values():
        entry["hooks"] = [_handler(handler) for handler in entry["hooks"]]
        if "matcher" in entry:
            entry["matcher"] = entry["matcher"].replace(PLAIN_TOOL_PREFIX, HOST.own_tool_prefix)
        events.setdefault(event, []).append(entry)
    return events


def manifest() -> Json:
    """It names no version, so Claude Code takes each commit for one."""
    shell, option, serve = launch.SERVER_COMMAND
    server = {"command": shell, "args": [option, f"{_FUNCTIONS}; is_needed || serve_nothing; {serve}"]}
    return {
        "name": PLUGIN,
        "description": "Long-term memory for coding agents. Needs the mem program.",
        "author": {"name": "The mem project"},
        "license": "MIT",
        "skills": [f"./skills/{group}" for group in assets.LEVELS["core"]],
        "mcpServers": {servers.NAME: server},
        "hooks": _hooks(),
    }


if __name__ == "__main__":
    print(json.dumps(manifest(), indent=2))
