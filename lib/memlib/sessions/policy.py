"""Which conversations are kept."""

from __future__ import annotations

import os

from memlib.base.coerce import as_texts
from memlib.base.paths import absolute
from memlib.hosts.one_shot import is_one_shot_folder
from memlib.store.workspace import Workspace


def is_captured(workspace: Workspace, folder: str | None) -> bool:
    """Excluding a folder excludes all below it, and a repository's other worktrees too."""
    config = workspace.config
    if not config.flag("capture.enabled") or is_one_shot_folder(folder):
        return False
    patterns = as_texts(config.entry("capture.exclude").value, "capture.exclude")
    if not patterns or not folder:
        return True
    from fnmatch import fnmatch

    places = [
        folder,
        os.path.realpath(folder),
        *([workspace.checkout.common_dir] if workspace.checkout else []),
    ]
    # A bare name stands for a folder of that name anywhere.
    globs = [absolute(each) if each.startswith(("/", "~")) else f"*/{each.strip('/')}" for each in patterns]
    globs += [os.path.realpath(each) for each in globs if each.startswith("/")]
    return not any(fnmatch(f"{place}/", f"{glob.rstrip('/')}/*") for place in places for glob in globs)
