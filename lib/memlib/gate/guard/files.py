"""The files that the gate depends on: mem's own, and the hosts' files that hold its hook."""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import TYPE_CHECKING

from memlib.base.files import real_path, regular_only
from memlib.hosts import hook_switches, wired_hosts

if TYPE_CHECKING:
    from memlib.base.paths import Environment
    from memlib.hosts.actions import Action
    from memlib.store.workspace import Workspace

_SETTINGS = ("config.toml", "rules.toml")
_SWITCHES = r"disableAllHooks(?!\W+false)|MEM_(DISABLE|HOME|DB|AGENT)\b|hooks\s*=\s*false"
_MAX_CHARACTERS = 1_000_000


class GuardedFiles:
    def __init__(self, workspace: Workspace, action: Action) -> None:
        self._paths, self._env, self._action = workspace.paths, workspace.env, action

    @cached_property
    def _own(self) -> set[str]:
        paths = self._paths
        files = [paths.db + ending for ending in ("", "-wal", "-shm")]
        files += [os.path.join(paths.data, "pauses.json"), paths.system_config]
        files += [os.path.join(os.path.dirname(paths.user_config), name) for name in _SETTINGS]
        return {real_path(file) for file in files}

    def harm(self, path: str, *, removes: bool = False) -> str | None:
        """What changing this file would do to the gate. With `removes`, a folder counts as well."""
        try:
            spellings = dict.fromkeys([os.path.normpath(path), real_path(path)])
            files = [*spellings, *(_inside(path) if removes else ())]
            return next(filter(None, (self._harm_to_file(file) for file in files)), None)
        except ValueError:  # no file can have such a name
            return None

    def _harm_to_file(self, path: str) -> str | None:
        folder, name = os.path.split(path)
        if path in self._own or (os.path.basename(folder) == ".mem" and name in _SETTINGS):
            return f"change {name}, which holds mem's settings, rules or state"
        if not _is_hook_file(path, self._env):
            return None
        action, before = self._action, _text_of(path)
        holds_gate = "mem-gate" in before or (before and name == "mem.js")
        switches = "|".join([_SWITCHES, *hook_switches()])
        if not holds_gate and not re.search(switches, action.command or action.content):
            return None
        if not name.endswith(".json"):
            return f"change {name}, which decides whether mem's gate runs"
        from memlib.gate.guard.settings_edits import spares_gate

        if action.kind == "edit" and spares_gate(action, before or "{}"):
            return None
        return f"make a change to {name} that may affect mem's hooks (an edit tool may change its other settings)"


def _inside(folder: str) -> list[str]:
    if not os.path.isdir(folder):
        return []
    names = (*_SETTINGS, *_hook_files(), *map(os.path.basename, _hook_files()), "mem.db")
    files = (real_path(os.path.join(folder, name)) for name in names)
    return [file for file in files if os.path.isfile(file)]


def _hook_files() -> list[str]:
    """Of every host, since an agent can reach another host's settings too."""
    return [name for host in wired_hosts().values() for name in host.hook_files]


def _is_hook_file(path: str, env: Environment) -> bool:
    hosts = wired_hosts().values()
    usual = [name for host in hosts for name in host.settings_folders]
    moved = [
        os.path.abspath(env[host.settings_variable]) for host in hosts if env.get(host.settings_variable)
    ]
    folders = (path.removesuffix(f"/{name}") for name in _hook_files() if path.endswith(f"/{name}"))
    return any(os.path.basename(folder) in usual or folder in moved for folder in folders)


def _text_of(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace", opener=regular_only) as file:
            return file.read(_MAX_CHARACTERS)
    except OSError:
        return ""
