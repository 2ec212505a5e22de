"""Where each host keeps its settings, and what mem puts there."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from memlib.base.paths import absolute
from memlib.base.record import Json, Record
from memlib.hosts.wiring import jsonc, launch
from memlib.hosts.wiring.features import hooks_of
from memlib.hosts.wiring.hooks import CursorHooks, Hooks
from memlib.hosts.wiring.part import Part
from memlib.hosts.wiring.servers import JsonServer, TomlServer
from memlib.hosts.wiring.stamped import Instructions, Plugin

Read = Callable[[str], str | None]  # a file's text, or None if it is missing

TITLES = {"claude": "Claude Code", "codex": "Codex", "opencode": "OpenCode", "cursor": "Cursor"}
SERVER_ENTRY: Json = {"command": launch.SERVER_COMMAND[0], "args": launch.SERVER_COMMAND[1:]}


class Wiring(Record):
    parts: list[Part]
    elsewhere: Sequence[Part] = ()  # where an earlier setup may have put them, when other files existed


def user_folder(host: str) -> str:
    if host == "opencode":
        base = os.environ.get("XDG_CONFIG_HOME", "")
        return os.path.join(base if os.path.isabs(base) else absolute("~/.config"), host)
    variable = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}.get(host, "")
    return absolute(os.environ.get(variable) or f"~/.{host}")


def is_installed(host: str) -> bool:
    programs = [host, "cursor-agent"] if host == "cursor" else [host]
    return any(map(shutil.which, programs)) or os.path.isdir(user_folder(host))


def host_folder(host: str, project: str | None) -> str:
    return f"{project}/.{host}" if project else user_folder(host)


def _claude(project: str | None, features: Sequence[str], read: Read) -> Wiring:
    folder = host_folder("claude", project)
    hooks = Hooks(f"{folder}/settings.json", "claude", hooks_of("claude", features))
    if not project:
        servers = f"{folder if os.environ.get('CLAUDE_CONFIG_DIR') else absolute('~')}/.claude.json"
        server = JsonServer(servers, SERVER_ENTRY, ("mcpServers",))
        return Wiring(parts=[server, hooks, Instructions(f"{folder}/CLAUDE.md")])
    # A new CLAUDE.md would hide AGENTS.md, now or when the user writes one.
    own, shared = [f"{project}/CLAUDE.md", f"{folder}/CLAUDE.md"], f"{project}/AGENTS.md"
    chosen = next((path for path in own if read(path) is not None), shared)
    if re.search(r"(?m)^@(\.\.?/)?AGENTS\.md\s*$", read(chosen) or ""):
        chosen = shared
    return Wiring(
        parts=[
            JsonServer(f"{project}/.mcp.json", SERVER_ENTRY, ("mcpServers",)),
            hooks,
            Instructions(chosen),
        ],
        elsewhere=[Instructions(path) for path in (*own, shared) if path != chosen],
    )


def _codex(project: str | None, features: Sequence[str], read: Read) -> Wiring:
    folder = host_folder("codex", project)
    return Wiring(
        parts=[
            TomlServer(f"{folder}/config.toml", SERVER_ENTRY | {"env_vars": launch.server_variables()}),
            Hooks(f"{folder}/hooks.json", "codex", hooks_of("codex", features)),
            Instructions(f"{project or folder}/AGENTS.md"),
        ]
    )


def _opencode_server(servers: list[JsonServer], read: Read) -> JsonServer:
    """The entry that is there, or else the one that suits the file that is there."""
    present = [server for server in servers if read(server.path) is not None]
    with suppress(ValueError):  # reported when the file is edited
        for server in present:
            if server.is_in(read(server.path) or ""):
                return server
        if present:  # 1.x cannot read `mcp.servers`, so use it only in a file that has it
            nested = jsonc.get(read(present[0].path) or "", ["mcp", "servers"])
            return present[1] if isinstance(nested, dict) and "type" not in nested else present[0]
    return (present or servers)[0]


def _opencode(project: str | None, features: Sequence[str], read: Read) -> Wiring:
    folder = host_folder("opencode", project)
    entry = {"type": "local", "command": launch.SERVER_COMMAND}
    header = {"$schema": "https://opencode.ai/config.json"}  # or OpenCode adds it
    servers = [
        JsonServer(f"{project or folder}/{name}", entry, group, header)
        for name in ("opencode.json", "opencode.jsonc")
        for group in (("mcp",), ("mcp", "servers"))
    ]
    server = _opencode_server(servers, read)
    # 1.x reads Claude Code's instructions only while it has none of its own.
    own = Instructions(f"{project or folder}/AGENTS.md")
    borrowed = Instructions(f"{project or absolute('~/.claude')}/CLAUDE.md")
    borrows = read(own.path) is None and borrowed.remove(read(borrowed.path) or "", {}).strip()
    return Wiring(
        parts=[server, Plugin(f"{folder}/plugins/mem.js", features), borrowed if borrows else own],
        elsewhere=[*(each for each in servers if each is not server), own if borrows else borrowed],
    )


def _cursor(project: str | None, features: Sequence[str], read: Read) -> Wiring:
    folder = host_folder("cursor", project)
    parts: list[Part] = [
        JsonServer(f"{folder}/mcp.json", SERVER_ENTRY, ("mcpServers",)),
        CursorHooks(f"{folder}/hooks.json", "cursor", hooks_of("cursor", features)),
    ]
    return Wiring(parts=[*parts, Instructions(f"{project}/AGENTS.md")] if project else parts)


_WIRINGS = {"claude": _claude, "codex": _codex, "opencode": _opencode, "cursor": _cursor}


def wiring_of(host: str, project: str | None, features: Sequence[str], read: Read) -> Wiring:
    """For the project in that folder, or with None for all the user's projects."""
    return _WIRINGS[host](project, features, read)


def steps_left(host: str, project: str | None) -> Iterator[str]:
    """What only the user may do: mem grants itself no trust."""
    if host == "claude" and project:
        yield "Restart Claude Code here, trust the folder, and approve the `mem` MCP server when asked."
    elif host == "codex":
        yield "Restart Codex" + (" here and trust the project." if project else ".")
        yield 'Accept mem\'s hooks at "Hooks need review". Until then, `codex exec` skips them silently.'
    elif host == "cursor" and project:
        yield "Restart Cursor, trust the workspace, and enable the `mem` MCP server in its settings."
    else:
        yield f"Restart {TITLES[host]}."
    if host == "cursor" and not project:
        yield "Cursor keeps user rules in its settings: paste in the instructions from `mem setup --print`."


def steps_for_skills(host: str) -> Iterator[str]:
    """With no MCP server, the agent runs `mem` in its own shell."""
    yield f"Restart {TITLES[host]}, with `mem` on its PATH."
    if host == "codex":
        yield "Codex's sandbox keeps `mem` from saving: approve its commands, or let it write to mem's data folder."
