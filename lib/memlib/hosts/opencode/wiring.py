"""What mem puts in OpenCode's settings. Its plugin forwards every event, whatever the features."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files

from memlib.base.paths import absolute
from memlib.hosts.wiring import jsonc, launch
from memlib.hosts.wiring.servers import JsonServer
from memlib.hosts.wiring.setup import Read, Setup, Wiring
from memlib.hosts.wiring.stamped import Instructions, Plugin


def plugin_source() -> str:
    return files("memlib").joinpath("assets/opencode/mem.js").read_text("utf-8")


def _fitting_server(servers: list[JsonServer], read: Read) -> JsonServer:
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


class OpenCodeSetup(Setup):
    also_reads = (".claude", ".agents")

    def user_folder(self) -> str:
        base = self.env.get("XDG_CONFIG_HOME", "")
        return os.path.join(base if os.path.isabs(base) else absolute("~/.config"), "opencode")

    def wiring(self, features: Sequence[str], read: Read) -> Wiring:
        project, folder = self.project, self.folder
        entry = {"type": "local", "command": launch.SERVER_COMMAND}
        header = {"$schema": "https://opencode.ai/config.json"}  # or OpenCode adds it
        servers = [
            JsonServer(f"{project or folder}/{name}", entry, group, header)
            for name in ("opencode.json", "opencode.jsonc")
            for group in (("mcp",), ("mcp", "servers"))
        ]
        server = _fitting_server(servers, read)
        script = plugin_source().replace("FEATURES = []", f"FEATURES = {json.dumps(list(features))}", 1)
        script = script.replace("WARM = true", f"WARM = {json.dumps(self.warm)}", 1)
        # 1.x reads Claude Code's instructions only while it has none of its own.
        own = Instructions(f"{project or folder}/AGENTS.md")
        borrowed = Instructions(f"{project or absolute('~/.claude')}/CLAUDE.md")
        borrows = read(own.path) is None and borrowed.remove(read(borrowed.path) or "", {}).strip()
        return Wiring(
            parts=[server, Plugin(f"{folder}/plugins/mem.js", script), borrowed if borrows else own],
            elsewhere=[*(each for each in servers if each is not server), own if borrows else borrowed],
        )


SETUP = OpenCodeSetup
