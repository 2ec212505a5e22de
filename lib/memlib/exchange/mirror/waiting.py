"""Shared memories that a clone has yet to opt in to."""

from __future__ import annotations

import os
from collections.abc import Iterator

from memlib.base.text import count
from memlib.exchange.mirror import tables
from memlib.memories.scopes import current_repository
from memlib.memories.shared_files import FOLDER
from memlib.store.workspace import Workspace


def clone_of(workspace: Workspace) -> str:
    return (workspace.checkout.marker() or workspace.checkout.common_dir) if workspace.checkout else ""


def waiting(workspace: Workspace) -> str | None:
    """How many there are, in words. Nothing of the files is quoted, as nobody has said that they may be read."""
    checkout, db = workspace.checkout, workspace.db
    if not checkout or not os.path.isdir(folder := os.path.join(checkout.root, FOLDER)):
        return None
    if clone_of(workspace) in tables.opted_in(db) or os.path.realpath(folder) != folder:
        return None
    from memlib.exchange.mirror.files import list_files

    try:
        unread = set(list_files(folder)) - tables.known_paths(db, current_repository(workspace))
    except OSError:
        return None
    if not unread:
        return None
    return f"{count(len(unread), 'shared memory is', 'shared memories are')} waiting in {FOLDER}"


def check_shared(workspace: Workspace) -> Iterator[tuple[str, str, str]]:
    if said := waiting(workspace):
        yield "warning", said, "Run `mem sync init` to read them."
