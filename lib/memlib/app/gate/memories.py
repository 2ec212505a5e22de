"""The memories that bear on a write, found with no model."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook, notice_of
from memlib.app.hooks.nudge_budget import nudges_left, spend_nudge
from memlib.base.files import real_path
from memlib.gate import subjects
from memlib.hosts.actions import Action
from memlib.hosts.replies import Reply
from memlib.memories import reads
from memlib.memories.anchors import about
from memlib.memories.model import Memory
from memlib.recall.lessons import lessons_for
from memlib.store import visits

MAX_MEMORIES = 3
MEMORY_CHARACTERS = 450
SEARCHED_WORDS = 8
KEPT_FOR_REMINDERS = 2  # of the session's nudges


def supply(hook: Hook, action: Action, *, beyond_lessons: bool) -> Reply | None:
    """Each memory comes once. Those found by words are guesses, so they cost one of the session's nudges."""
    given = visits.told(hook.db, hook.listener, visits.MEMORIES)

    def unseen(memories: list[Memory]) -> dict[str, Memory]:
        if not (new := [memory for memory in memories if memory.id not in given]):
            return {}
        from memlib.recall.instructed import InstructionFiles

        instructions = InstructionFiles(hook.workspace)
        return {memory.id: memory for memory in new if not instructions.saying(memory)}

    found = unseen(lessons_for(hook.workspace, action))
    if beyond_lessons:
        found |= unseen(_anchored(hook, action))
        if not found and nudges_left(hook) > KEPT_FOR_REMINDERS:
            guesses = unseen(_by_words(hook, action))
            found = guesses if guesses and spend_nudge(hook) else {}
            _note_situation(hook, action, list(found))
    new = hook.tell(visits.MEMORIES, list(found)[:MAX_MEMORIES])
    return _reply(hook, [memory for memory in found.values() if memory.id in new]) if new else None


def _anchored(hook: Hook, action: Action) -> list[Memory]:
    checkout = hook.workspace.checkout
    if not checkout:
        return []
    root = checkout.root + "/"
    wholes = [real_path(path) for path in action.paths[: subjects.MAX_PATHS]]
    paths = [whole.removeprefix(root) for whole in wholes if whole.startswith(root)]
    # Only parsing finds what has moved here. That is slow, so it is left until the tool has run.
    paths = [path for path in paths if about.rows_around(hook.db, path)]
    return [memory for path in paths for memory in about.memories_about(hook.workspace, path)]


def _situation(action: Action) -> str:
    """Code repeats a name in several forms, such as `tool` and `tools`, and they are one piece of evidence."""
    from memlib.memories.trigger_words import stem

    by_stem: dict[str, str] = {}
    for word in subjects.subject_of(action):
        by_stem.setdefault(stem(word), word)
    return " ".join(list(by_stem.values())[:SEARCHED_WORDS])


def _note_situation(hook: Hook, action: Action, ids: list[str]) -> None:
    """So that feedback can call a guess irrelevant to writes like this one."""
    from memlib.memories.irrelevance import firing_note

    for topic, item in (firing_note(memory_id, _situation(action)) for memory_id in ids):
        hook.tell(topic, [item])


def _by_words(hook: Hook, action: Action) -> list[Memory]:
    from memlib.memories.confidence import GUESSES
    from memlib.memories.irrelevance import rules_out
    from memlib.recall import relevance
    from memlib.recall.coincidence import beyond_coincidence
    from memlib.recall.eligible import injectable
    from memlib.recall.evidence import gather
    from memlib.recall.prompts import parts_of

    text = _situation(action)
    if not (parts := parts_of(text)) or not (corpus := injectable(hook.workspace)).has_rows():
        return []
    # The words of an edit were not chosen to say what it is about, so it is judged as a wordy prompt is.
    gathered = beyond_coincidence(gather(corpus, text, parts[:1], None), relevance.BY_WORDS, strictly=True)
    rows = [each.row for each in relevance.choose(gathered, relevance.BY_WORDS, MAX_MEMORIES)]
    memories = reads.by_rows(hook.workspace, rows)
    return [
        memory
        for row in rows
        if (memory := memories.get(row))
        and not (memory.when and memory.kind in GUESSES)
        and not rules_out(hook.db, memory, text)
    ]


def _reply(hook: Hook, memories: list[Memory]) -> Reply:
    from memlib.memories.anchors.drift.access import worst_first
    from memlib.memories.standing import unmerged_notes
    from memlib.recall import wording

    memories = worst_first(hook.workspace, memories)
    notes = unmerged_notes(hook.workspace, memories)
    text = wording.as_data(
        wording.memory_line(each, MEMORY_CHARACTERS, notes=notes[each.id]) for each in memories
    )
    texts = {memory.id: memory.text for memory in memories}
    hook.log("nudge", "recall: memories that bear on a write", list(texts), text)
    return Reply(context=text, notice=notice_of("recalled", texts))
