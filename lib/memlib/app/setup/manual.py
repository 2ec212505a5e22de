"""What to give an MCP client that setup does not know."""

from __future__ import annotations

from memlib.app.setup.installed import installed_program
from memlib.base.paths import Environment
from memlib.base.record import Json, Record
from memlib.hosts.wiring.servers import NAME
from memlib.hosts.wiring.stamped import INSTRUCTIONS


class Manual(Record):
    config: Json
    instructions: str


def manual_setup(env: Environment) -> Manual:
    """With the full path, since nothing is written and so there may be no link."""
    server = {"command": installed_program("mem-mcp", env) or "mem-mcp", "args": []}
    return Manual(config={"mcpServers": {NAME: server}}, instructions=INSTRUCTIONS)
