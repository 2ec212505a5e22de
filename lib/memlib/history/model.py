"""A commit as users are shown it."""

from __future__ import annotations

import re
from contextlib import closing

from memlib.base.record import Record
from memlib.store.workspace import Workspace


class CommitMessage(Record):
    id: str  # its hash
    author: str
    time: str
    text: str  # the whole message
    files: list[str]  # none for a merge, or for a sweep of very many


def without_trailers(body: str) -> str:
    return re.sub(r"(?m)^[A-Z][a-z]+(?:-[A-Za-z]+)+: .*", "", body)


def commit_with_id(workspace: Workspace, name: str) -> CommitMessage | None:
    """By its hash, or the start of it, if the index has read it."""
    name = name.strip().strip("[]").lower()
    if not re.fullmatch("[0-9a-f]{7,64}", name) or not workspace.checkout:
        return None
    from memlib.history.passages import open_history

    if not (history := open_history(workspace)):
        return None
    with closing(history):
        if not (found := history.commit(name)):
            return None
        return CommitMessage(
            id=found.id,
            author=found.author or "",
            time=found.time,
            text=found.message or "",
            files=history.paths_of(found),
        )
