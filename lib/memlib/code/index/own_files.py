"""The files that `mem setup` puts in a project. Their invented examples would pass for the project's own decisions."""

from __future__ import annotations

from functools import cache

from memlib.hosts import assets, wired_hosts
from memlib.hosts.wiring.shelves import COMMAND_ENDINGS, PREFIX

_SHELVES = ("skills", "commands")  # wherever they lie, since a host's folder may be a link to another
_PLUGIN = "mem."


@cache
def _endings() -> tuple[str, ...]:
    """By their exact names, as a project may have a skill of its own that starts the same way."""
    commands = [PREFIX + each.name for each in assets.commands()]
    names = [f"{name}/" for name in (*commands, *(each.name for each in assets.skills("all")))]
    names += [name + ending for name in commands for ending in COMMAND_ENDINGS]
    plugins = [
        f"/{folder}/{file}"
        for host in wired_hosts().values()
        for folder in host.settings_folders
        for file in host.hook_files
        if file.rpartition("/")[2].startswith(_PLUGIN)
    ]
    return (*plugins, *(f"/{shelf}/{name}" for shelf in _SHELVES for name in names))


def is_installed_by_mem(path: str) -> bool:
    """A folder's path ends in a slash."""
    return (f"/{PREFIX}" in path or f"/{_PLUGIN}" in path) and f"/{path}".endswith(_endings())
