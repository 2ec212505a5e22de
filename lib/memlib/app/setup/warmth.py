"""Whether an MCP server should load the model before it is asked anything."""

from __future__ import annotations

from memlib.base.errors import MemError
from memlib.base.git import find_checkout
from memlib.base.paths import Environment, absolute
from memlib.hosts import tool_hooks, wired_hosts
from memlib.hosts.wiring.marketplace import has_plugin
from memlib.hosts.wiring.setup import Setup, setup_of


def expects_hooks(cwd: str | None, env: Environment) -> bool:
    """Whether a host's settings, here or global, send hooks to a server. If not, loading would waste memory."""
    try:
        here = absolute(cwd or ".")
        checkout = find_checkout(here)
        return any(
            _sends_hooks(setup_of(name, project, env))
            for name, host in wired_hosts().items()
            if host.has_tool_hooks
            for project in (checkout.root if checkout else here, None)
        )
    except (OSError, MemError):
        return False


def _sends_hooks(setup: Setup) -> bool:
    settings = (f"{setup.folder}/{file}" for file in setup.host.hook_files)
    return any(map(tool_hooks.are_in, settings)) or has_plugin(setup)
