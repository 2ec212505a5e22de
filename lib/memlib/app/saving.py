"""What follows a write: its vector, its near-duplicates, and the worker."""

from __future__ import annotations

from memlib.app.models import settle_embedding
from memlib.app.remote_api import request_sync
from memlib.base.errors import MemError
from memlib.embed.embedder import optional_embedder
from memlib.memories import triggers
from memlib.memories.model import Memory, Neighbour
from memlib.memories.neighbours import near_duplicates
from memlib.memories.table import FEED
from memlib.store.jobs import wake_worker
from memlib.store.workspace import Workspace


def after_adding(workspace: Workspace, memory: Memory) -> list[Neighbour]:
    """The memory is safe by now, so a failure here is only a warning."""
    try:
        with optional_embedder(workspace) as embedder:
            if embedder:
                embedder.catch_up(FEED, triggers.FEED)
                _ = embedder.calibration
                settle_embedding(workspace, embedder.model.file)
            neighbours = near_duplicates(workspace, memory, embedder)
    except MemError as error:
        workspace.warn(f"saved, but not compared with other memories: {error}")
        neighbours = []
    after_changing(workspace)
    return neighbours


def after_changing(workspace: Workspace) -> None:
    try:
        request_sync(workspace)
        wake_worker(workspace)
    except (MemError, OSError) as error:
        workspace.warn(f"saved, but the worker did not start: {error}")
