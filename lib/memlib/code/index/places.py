"""Where each worktree's index is kept."""

from __future__ import annotations

import os
import zlib

from memlib.base import files
from memlib.store.connection import sidecars
from memlib.store.workspace import Workspace

SUFFIX = ".db"


def _tag(path: str) -> str:
    name = os.fsencode(path)
    return f"{zlib.crc32(name):08x}{zlib.crc32(name[::-1]):08x}"  # hashlib would slow every query's start


def index_folder(workspace: Workspace) -> str:
    return os.path.join(workspace.paths.cache, "code")


def index_path(workspace: Workspace, root: str) -> str:
    return os.path.join(index_folder(workspace), _tag(root) + SUFFIX)


def index_paths(workspace: Workspace) -> list[str]:
    return [path for path in files.listing(index_folder(workspace)) if path.endswith(SUFFIX)]


def index_root(workspace: Workspace) -> str:
    """The checkout; outside one, the nearest folder that has an index, or else the working folder."""
    if workspace.checkout:
        return workspace.checkout.root
    here = folder = os.path.realpath(workspace.cwd)
    while not os.path.exists(index_path(workspace, folder)):
        if folder == os.path.dirname(folder):
            return here
        folder = os.path.dirname(folder)
    return folder


def lock_path(path: str) -> str:
    return path + ".lock"


def scratch_path(path: str) -> str:
    """Only the holder of the lock builds, so one name is enough, and the next build clears a killed one's."""
    return path + ".building"


def remove_database(path: str) -> None:
    files.remove(path, *sidecars(path))


def remove_index(path: str) -> None:
    """With whatever is kept beside it under its name. The caller holds its lock."""
    stem = path.removesuffix(SUFFIX)
    files.remove(*(name for name in files.listing(os.path.dirname(path)) if name.startswith(stem + ".")))
