"""What setup offers once the hosts are wired. Neither happens unless the user asks for it."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence

from memlib.hosts import get_host
from memlib.hosts.one_shot import client_names
from memlib.store.workspace import Workspace


def can_backfill(workspace: Workspace) -> bool:
    return workspace.config.flag("capture.enabled")


def distilling_is_undecided(workspace: Workspace) -> bool:
    return can_backfill(workspace) and workspace.config.entry("llm.provider").origin == "default"


def usable_clients(workspace: Workspace, wired: Sequence[str]) -> list[str]:
    """The installed clients that can distil; those just wired come first."""
    path = workspace.env.get("PATH", os.defpath)
    installed = [name for name in client_names() if shutil.which(get_host(name).program, path=path)]
    return sorted(installed, key=lambda name: name not in wired)


def offered_commands(workspace: Workspace, wired: Sequence[str], *, everywhere: bool) -> list[str]:
    offers = []
    if can_backfill(workspace):
        flag = " --all-projects" if everywhere else ""
        offers.append(f"To make past conversations searchable: mem session sync{flag}")
    if distilling_is_undecided(workspace):
        provider = next(iter(usable_clients(workspace, wired)), "NAME")
        offers.append(f"To have a language model distil sessions: mem config set llm.provider {provider}")
    return offers
