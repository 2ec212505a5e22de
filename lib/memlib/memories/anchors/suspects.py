"""Finding the stale memories among many, without reading the others."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from memlib.base.errors import MemError
from memlib.memories import reads
from memlib.memories.anchors.status import is_stale
from memlib.memories.anchors.worktree import Worktree
from memlib.memories.model import Memory
from memlib.search.corpus import Corpus
from memlib.store.workspace import Workspace

INDEX_SECONDS = 10  # for the index to catch up, so that what has moved is not called missing
_BATCH = 50


def stale_among(workspace: Workspace, corpus: Corpus, tree: Worktree) -> Iterator[Memory]:
    """File by file."""
    suspects = _suspects(workspace, corpus, tree)
    while batch := list(islice(suspects, _BATCH)):
        yield from filter(is_stale, reads.by_rows(workspace, batch).values())


def _suspects(workspace: Workspace, corpus: Corpus, tree: Worktree) -> Iterator[int]:
    """The rows with an anchor that is not plainly as it was."""
    seen, is_indexed = set(), False
    for row, target, fingerprint in workspace.db.rows(
        "SELECT t.n, a.target, a.fingerprint FROM anchors a JOIN memories t ON t.n = a.memory"
        f" WHERE {corpus.condition} ORDER BY a.target, t.n",
        corpus.bindings,
    ):
        now = tree.fingerprint(target) if fingerprint else None
        if (now == fingerprint if fingerprint else tree.has(target)) or row in seen:
            continue
        if fingerprint and not now and not is_indexed:
            _update_index(workspace)
            is_indexed = True
        seen.add(row)
        yield row


def _update_index(workspace: Workspace) -> None:
    from memlib.code.index.access import open_index

    with suppress(MemError):
        if index := open_index(workspace, refresh=INDEX_SECONDS):
            index.close()
