"""Whether any host runs the gate. Without one, hooks keep no state for it."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from memlib.base import files, times
from memlib.base.errors import MemError
from memlib.store.workspace import Workspace

LAPSE_SECONDS = 7 * times.DAY


def _marker(workspace: Workspace) -> str:
    return os.path.join(workspace.paths.cache, "gate-ran")


def _age(workspace: Workspace) -> float:
    try:
        return abs(time.time() - os.path.getmtime(_marker(workspace)))
    except OSError:
        return float("inf")


def note_run(workspace: Workspace) -> None:
    if _age(workspace) > times.DAY:
        with suppress(OSError, MemError):
            os.close(files.open_private(_marker(workspace)))
            os.utime(_marker(workspace))


def is_in_use(workspace: Workspace) -> bool:
    """A mode that somebody chose counts at once, as a recall may come before the gate's first call."""
    mode = workspace.config.entry("gate.mode")
    return mode.value != "off" and (mode.origin != "default" or _age(workspace) < LAPSE_SECONDS)
