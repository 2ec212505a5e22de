"""Keeping an index up to date as its files change."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator

from memlib.base.errors import MemError
from memlib.code.index.ignore_rules import NEVER_ENTERED
from memlib.code.index.run import Indexed, index_now
from memlib.store.workspace import Workspace

DEBOUNCE_MS = 300
TICK_MS = 500
RECHECK_TICKS = 10  # events can be lost, and none comes when an ignore file outside the tree changes
POLL_SECONDS = 2


def keep_indexed(workspace: Workspace, folder: str | None) -> Iterator[Indexed]:
    """Yields after the first run, and after each that changed something. Ends when the folder is deleted."""
    first = index_now(workspace, folder)
    yield first
    for _ in _moments(workspace, first.root):
        if not os.path.isdir(first.root):
            return
        try:
            done = index_now(workspace, first.root)
        except (MemError, OSError) as error:
            workspace.warn(f"the index was not updated: {error}")
            continue
        if done.updated or done.removed:
            yield done


def _moments(workspace: Workspace, root: str) -> Iterator[object]:
    """Events only say when to look. What changed is found as for any update."""
    from watchfiles import watch

    own = tuple(os.path.realpath(folder) + "/" for folder in (workspace.paths.data, workspace.paths.cache))

    def matters(_change: object, path: str) -> bool:
        return not path.startswith(own) and NEVER_ENTERED.isdisjoint(path[len(root) :].split("/"))

    try:
        ticks = watch(
            root,
            watch_filter=matters,
            debounce=DEBOUNCE_MS,
            rust_timeout=TICK_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        # The first tick also finds what changed before the watch began.
        yield from (events for tick, events in enumerate(ticks) if events or not tick % RECHECK_TICKS)
    except (OSError, RuntimeError) as error:  # such as the system's limit on watches, or a symlink loop
        workspace.warn(f"cannot watch for changes ({error}), so looking every {POLL_SECONDS} seconds")
    while True:
        time.sleep(POLL_SECONDS)
        yield None
