"""How hosts start mem. Changing a hook's command makes Codex ask every user for a new review."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence

from memlib.base.settings import SETTINGS
from memlib.hosts import get_host
from memlib.hosts.interface import Reply

# Not moved by MEM_HOME or XDG variables, which a host started from a desktop does not see.
USER_FOLDER = ".local/share/mem"
LINK_FOLDER = f"{USER_FOLDER}/bin"
PROGRAMS = ("mem", "mem-mcp", "mem-gate")
WAITER = "mem hook --wait"
HOOK_PROGRAMS = ("mem hook", WAITER, "mem-gate")

_PATH = f'PATH="$PATH:$HOME/{LINK_FOLDER}"'
SERVER_COMMAND = ["sh", "-c", f"export {_PATH}; exec mem-mcp"]

_VARIABLES = (
    "MEM_HOME MEM_DB MEM_MODEL_CACHE MEM_SYSTEM_CONFIG MEM_DISABLE MEM_DEBUG MEM_API_KEY MEM_BUNDLED_MODELS "
    "XDG_DATA_HOME XDG_CONFIG_HOME XDG_CACHE_HOME HF_ENDPOINT HF_HUB_OFFLINE "
    "DBUS_SESSION_BUS_ADDRESS DISPLAY WAYLAND_DISPLAY XDG_RUNTIME_DIR GH_CONFIG_DIR GH_HOST"
).split()


def hook_command(program: str, host: str, features: Sequence[str] = ()) -> str:
    """Succeeds quietly where mem is not installed. A host may want an empty reply even then."""
    command = f"{program} --host {host}" + (f" --with {','.join(features)}" if features else "")
    if program == WAITER:  # its status and standard error are its answer, and its parent must be the host
        return f"export {_PATH}; command -v mem >/dev/null || exit 0; exec {command}"
    silence = get_host(host).render(None, Reply())
    otherwise = f"echo {shlex.quote(silence)}" if silence else "true"
    either = f"{_PATH} {command} 2>/dev/null || {otherwise}"
    # Cursor's CLI appends the event as a here-document, which without braces only the last command would get.
    return either if get_host(host).reviews_hook_commands else f"{{ {either}; }}"


def without_braces(command: str) -> str:
    """A hook's command as release 0.1.0 wrote it."""
    return command.removeprefix("{ ").removesuffix("; }")


def server_variables() -> list[str]:
    """What the MCP server reads from its environment."""
    return sorted({*_VARIABLES, *(setting.variable for setting in SETTINGS.values() if setting.variable)})


def is_gone(program: str) -> bool:
    """Whether this is the full path of an installation that has been moved or removed."""
    return os.path.isabs(program) and not os.path.exists(program)
