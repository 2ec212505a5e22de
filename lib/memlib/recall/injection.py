"""Choosing the few memories that a prompt needs, or none."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from contextlib import closing, nullcontext, suppress
from typing import TYPE_CHECKING, NamedTuple

from memlib.base.errors import ModelError, StorageError
from memlib.embed.feed import request_embedding
from memlib.memories import cues, irrelevance, reads, standing, triggers
from memlib.memories.anchors.about import rows_about
from memlib.memories.anchors.drift.access import worst_first
from memlib.memories.confidence import GUESSES, UNTESTED, is_advice
from memlib.memories.model import Memory
from memlib.memories.scopes import visible_scopes
from memlib.memories.table import FEED
from memlib.recall import relevance, situations, wording
from memlib.recall.coincidence import beyond_coincidence
from memlib.recall.eligible import injectable
from memlib.recall.evidence import gather
from memlib.recall.instructed import InstructionFiles
from memlib.recall.prompts import Part, is_wordy, parts_of, without_detail
from memlib.recall.rivals import rivals_among
from memlib.search.corpus import Corpus
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.embed.embedder import Embedder

MEMORY_CHARACTERS = 700
MAX_FIRED = 12


class Pick(NamedTuple):
    memory: Memory
    words: list[str]
    reason: str
    worth: float  # how likely it is to be both relevant and right
    rivals: Sequence[str] = ()


def situation_in(prompt: str) -> str:
    return " ".join(part.query.text for part in parts_of(prompt))


def pick_memories(
    workspace: Workspace,
    prompt: str,
    touched: Iterable[str] = (),
    given: Collection[str] = (),
    *,
    is_follow_up: bool = False,
) -> list[Pick]:
    """`touched` are the files that the session has read or changed, and `given` the memories that it has had."""
    if not (parts := parts_of(prompt)):
        return []
    corpus = injectable(workspace)
    if not corpus.has_rows():
        return []
    embedder = _ready_embedder(workspace)
    with closing(embedder) if embedder else nullcontext():
        weights = relevance.WITH_MODEL if embedder else relevance.BY_WORDS
        gathered = relevance.favouring(
            gather(corpus, without_detail(prompt), parts, embedder), rows_about(workspace.db, touched)
        )
        gathered = list(beyond_coincidence(gathered, weights, strictly=is_follow_up or is_wordy(prompt)))
        limit = workspace.config.number("inject.limit")
        chosen = relevance.choose(gathered, weights, limit)
        chances = {each.row: each.chance for each in relevance.choose(gathered, weights, len(gathered), 0)}
        fired = _fired(workspace, corpus, prompt, parts, embedder, chances)
    memories = reads.by_rows(workspace, [each.row for each in chosen])
    by_text = [
        Pick(memory, each.words, f"{memory.id}: {each.describe()}", each.chance * UNTESTED)
        for each in chosen
        if (memory := memories.get(each.row)) and not (memory.when and memory.kind in GUESSES)
    ]
    situation = situation_in(prompt)
    instructions = InstructionFiles(workspace)
    picks = {
        pick.memory.id: pick
        for pick in sorted([*by_text, *fired], key=lambda pick: pick.worth)
        if not irrelevance.rules_out(workspace.db, pick.memory, situation)
        and not instructions.saying(pick.memory)
    }
    rivals = rivals_among(workspace.db, [pick.memory for pick in picks.values()])
    new = [pick._replace(rivals=rivals.get(name, ())) for name, pick in picks.items() if name not in given]
    return sorted(new, key=lambda pick: -pick.worth)[:limit]


def _fired(
    workspace: Workspace,
    corpus: Corpus,
    prompt: str,
    parts: list[Part],
    embedder: Embedder | None,
    chances: dict[int, float],
) -> list[Pick]:
    candidates = triggers.of_memories(workspace.db, corpus.condition, corpus.bindings)
    fits = situations.fits(candidates, visible_scopes(workspace), prompt, parts, embedder, chances)
    passed = sorted((fit for fit in fits if fit.margin >= 0), key=lambda fit: -fit.margin)[:MAX_FIRED]
    memories = reads.by_rows(workspace, [fit.trigger.row for fit in passed]) if passed else {}
    return [
        Pick(memory, [], f"{memory.id}: trigger `{fit.trigger.text}`", fit.chance * memory.confidence)
        for fit in passed
        if (memory := memories.get(fit.trigger.row))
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
    if not embedder or any(
        count_pending(workspace.db, embedder.vectors, feed) for feed in (FEED, cues.FEED, triggers.FEED)
    ):
        with suppress(StorageError):
            request_embedding(workspace)
    return embedder


def injected_text(workspace: Workspace, picks: Sequence[Pick], room: int) -> str:
    notes = standing.unmerged_notes(workspace, [pick.memory for pick in picks])
    frame = wording.as_advice if any(is_advice(pick.memory) for pick in picks) else wording.as_data
    by_id = {pick.memory.id: pick for pick in picks}
    picks = [
        by_id[memory.id]._replace(memory=memory)
        for memory in worst_first(workspace, [pick.memory for pick in picks])
    ]
    return wording.within(
        room,
        MEMORY_CHARACTERS,
        lambda limit: frame(
            wording.memory_line(
                pick.memory, limit, words=pick.words, notes=notes[pick.memory.id], rivals=pick.rivals
            )
            for pick in picks
        ),
    )
