"""Opening the history index for a question, which unlike a hook can wait a little for it."""

from __future__ import annotations

import time

from memlib.base.errors import StorageError
from memlib.history.passages import History, open_history
from memlib.store.workspace import Workspace

SECONDS = 2  # after which no further batch is begun

_UNREAD = (
    "SELECT 1 FROM passages p INDEXED BY unread_commits CROSS JOIN contained c ON c.passage = p.n"
    " AND c.worktree = (SELECT n FROM heads WHERE root = ?) WHERE time IS NULL LIMIT 1"
)


def current_history(workspace: Workspace, *, conversations: bool = False) -> History | None:
    """With the latest commits, and if asked the latest conversations. None if the index cannot be made."""
    if history := open_history(workspace):
        if not (conversations or history.is_behind or history.index.value(_UNREAD, (history.root,))):
            return history
        history.close()
    try:
        _catch_up(workspace)
    except StorageError as error:
        workspace.warn(f"the index of history was not updated: {error.message}")
    return open_history(workspace)


def _catch_up(workspace: Workspace) -> None:
    from memlib.history.requests import request_history
    from memlib.history.run import update_slice

    deadline = time.monotonic() + SECONDS
    while not update_slice(workspace):
        if time.monotonic() > deadline:
            workspace.warn("only the latest history has been read so far; `mem prime` reads it all")
            with workspace.db.write():
                request_history(workspace)
            return
