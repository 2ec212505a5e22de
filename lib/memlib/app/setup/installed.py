"""Paths to mem's programs that last. One in the Nix store does not: garbage collection removes it."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable

from memlib.base.errors import MemError
from memlib.base.paths import Environment, absolute
from memlib.base.programs import find_program
from memlib.hosts.wiring.launch import LINK_FOLDER


def in_store(path: str, env: Environment) -> bool:
    """As written: a profile's link into the store is itself outside."""
    return path.startswith(os.path.join(env.get("NIX_STORE_DIR") or "/nix/store", ""))


def outside_store(name: str, folders: Iterable[str], env: Environment) -> str | None:
    """Nix wrappers and shells put store folders on PATH, which a host will not have."""
    lasting = [folder for folder in folders if os.path.isabs(folder) and not in_store(folder, env)]
    return shutil.which(name, path=os.pathsep.join(lasting))


def _profile_folders(env: Environment) -> list[str]:
    """Nix lists the profiles from the least to the most personal."""
    profiles = ["~/.nix-profile", *reversed(env.get("NIX_PROFILES", "").split())]
    return [absolute(f"{profile}/bin") for profile in profiles]


def installed_program(name: str, env: Environment) -> str | None:
    """The running installation's program; from the store, its name in a profile, which follows upgrades."""
    program = find_program(name)
    if not program or not in_store(program, env):
        return program
    links = os.path.realpath(absolute(f"~/{LINK_FOLDER}"))
    folders = [
        each for each in (*os.get_exec_path(env), *_profile_folders(env)) if os.path.realpath(each) != links
    ]
    if program := outside_store(name, folders, env):
        return program
    raise MemError(
        "mem must be installed before setup: this copy is only in the Nix store, "
        "so hosts would lose it at the next garbage collection",
        "Install the same flake with `nix profile install`, or set `programs.mem.enable` on NixOS. "
        "Then run `mem setup`.",
        code="not_installed",
    )
