"""Choosing the few memories that a prompt needs, or none."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import closing, nullcontext, suppress
from typing import TYPE_CHECKING, NamedTuple

from memlib.base.errors import ModelError, StorageError
from memlib.embed.feed import request_embedding
from memlib.hosts.replies import MAX_CONTEXT_BYTES
from memlib.memories import reading, standing
from memlib.memories.about import rows_about
from memlib.memories.filters import Filters, memory_corpus
from memlib.memories.model import Memory
from memlib.memories.scopes import visible_scopes
from memlib.memories.table import FEED
from memlib.recall import relevance, wording
from memlib.recall.evidence import gather
from memlib.recall.prompts import parts_of
from memlib.search.corpus import Corpus
from memlib.store.jobs import wake_worker
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.embed.embedder import Embedder

MEMORY_CHARACTERS = 700


class Pick(NamedTuple):
    memory: Memory
    words: list[str]
    reason: str


def injectable(workspace: Workspace) -> Corpus:
    corpus = memory_corpus(workspace, Filters(visible_scopes(workspace)))
    branch = workspace.checkout.branch() if workspace.checkout else None
    return corpus._replace(
        condition=f"{corpus.condition} AND {standing.ON_THIS_BRANCH}",
        bindings=corpus.bindings | {"branch": branch},
    )


def pick_memories(workspace: Workspace, prompt: str, touched: Iterable[str] = ()) -> list[Pick]:
    """`touched` are the files that the session has read or changed."""
    if not (parts := parts_of(prompt)):
        return []
    corpus = injectable(workspace)
    if not corpus.has_rows():
        return []
    embedder = _ready_embedder(workspace)
    with closing(embedder) if embedder else nullcontext():
        weights = relevance.WITH_MODEL if embedder else relevance.BY_WORDS
        gathered = relevance.favouring(
            gather(corpus, prompt, parts, embedder), rows_about(workspace.db, touched)
        )
        chosen = relevance.choose(gathered, weights, workspace.config.number("inject.limit"))
    memories = reading.by_rows(workspace, [each.row for each in chosen])
    return [
        Pick(memory, each.words, f"{memory.id}: {each.describe()}")
        for each in chosen
        if (memory := memories.get(each.row))
    ]


def _ready_embedder(workspace: Workspace) -> Embedder | None:
    """The embedder if it can be used at once. What it lacks is left to the worker."""
    from memlib.embed.embedder import Embedder, count_pending, find_model

    embedder = None
    try:
        if not (file := find_model(workspace, download=False)):
            return None
        embedder = Embedder(workspace, file)
    except ModelError as error:
        workspace.warn(str(error))
    if embedder and not embedder.is_calibrated():
        embedder.close()
        embedder = None
    if not embedder or count_pending(workspace.db, embedder.vectors, FEED):
        with suppress(StorageError):
            request_embedding(workspace)
            wake_worker(workspace)
    return embedder


def injected_text(workspace: Workspace, picks: Sequence[Pick]) -> str:
    notes = standing.unmerged_notes(workspace, [pick.memory for pick in picks])
    room = MEMORY_CHARACTERS
    while True:
        lines = [
            wording.memory_line(memory, room, words=words, notes=notes[memory.id])
            for memory, words, _ in picks
        ]
        text = wording.as_data(lines)
        if len(text.encode()) <= MAX_CONTEXT_BYTES or room < 20:
            return text
        room //= 2
