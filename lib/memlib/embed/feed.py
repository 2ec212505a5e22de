"""How a table offers its texts for embedding, and how a writer asks for that to happen."""

from __future__ import annotations

from typing import NamedTuple

from memlib.base import model_choice
from memlib.store.connection import Connection
from memlib.store.workspace import Workspace


class Feed(NamedTuple):
    name: str
    # Yields `sequence`, `scope`, `key` and `text`. A row whose text or scope changes gets a new sequence.
    select: str
    db: Connection | None = None  # where `select` runs, if not in the user's database
    series: str = ""  # tells apart feeds that number their rows separately but share their vectors
    worktree: str | None = None  # where the worker will find this feed again

    @property
    def bookmark(self) -> str:
        return self.name + self.series

    def collection(self, scope: str) -> str:
        return f"{self.name} {scope}"


def request_embedding(workspace: Workspace, worktree: str | None = None, *, asked: bool = False) -> None:
    """Queue the job that gives a vector to every text that lacks one.

    A worktree's code comes last, and only if its vectors are `asked` for now or were before.
    """
    from memlib.store import jobs

    if workspace.model != model_choice.NONE:
        code = {"worktree": worktree, "asked": asked} if worktree else {}
        jobs.enqueue(workspace.db, "embed", workspace.job_settings() | code)
