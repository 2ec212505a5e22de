"""The memories about the files that an agent has touched."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from memlib.base.text import framed
from memlib.memories import irrelevance, standing
from memlib.memories.anchors.about import is_stale_in, memories_about
from memlib.memories.anchors.drift.access import is_contradicted, worst_first
from memlib.memories.model import Memory
from memlib.memories.scopes import require_checkout
from memlib.recall import wording
from memlib.recall.instructed import InstructionFiles
from memlib.store import visits
from memlib.store.workspace import Workspace

MAX_MEMORIES = 5  # of each sort; the rest come with the next touch
MAX_JUDGED = 25  # at one touch
MEMORY_CHARACTERS = 450
CHARACTERS_PER_CHANGED_LINE = 110  # so a notice has four, and fewer when room is short
STALE_LABEL = (
    "The code that these memories describe has changed. If one is now wrong, correct it with mem's revise or forget; "
    "if it still holds, call revise with only its id. mem's show gives the whole change."
)
Tell = Callable[[str, Iterable[str]], set[str]]


class FileNews(NamedTuple):
    text: str
    memories: list[Memory]


def news_about(workspace: Workspace, paths: list[str], listener: str, tell: Tell, room: int) -> FileNews:
    """Each memory comes once in a session, again if it goes stale there, and again if it is then contradicted."""
    found = {memory.id: memory for path in paths for memory in memories_about(workspace, path)}
    situation = " ".join(paths)
    about = [each for each in found.values() if not irrelevance.rules_out(workspace.db, each, situation)]
    given = visits.told(workspace.db, listener, visits.MEMORIES)
    stale = {memory.id: memory for memory in about if any(is_stale_in(memory, path) for path in paths)}
    flagged = _to_flag(workspace, list(stale.values()), paths, listener, tell) if stale else []
    instructions = InstructionFiles(workspace)
    unseen = (memory for memory in about if memory.id not in stale and memory.id not in given)
    others = list(islice((memory for memory in unseen if not instructions.saying(memory)), MAX_MEMORIES))
    new = tell(visits.MEMORIES, [memory.id for memory in [*flagged, *others]])
    others = worst_first(workspace, [memory for memory in others if memory.id in new])
    for topic, item in (irrelevance.firing_note(memory.id, situation) for memory in [*flagged, *others]):
        tell(topic, [item])
    notes = standing.unmerged_notes(workspace, [*flagged, *others])

    def blocks(limit: int) -> Iterator[str]:
        if flagged:
            lines = [
                line
                for each in flagged
                for line in (
                    wording.memory_line(each, limit, notes=notes[each.id]),
                    *_changed_lines(each, paths, limit // CHARACTERS_PER_CHANGED_LINE),
                )
            ]
            yield framed(STALE_LABEL, "\n".join(lines))
        if others:
            yield wording.as_data(wording.memory_line(each, limit, notes=notes[each.id]) for each in others)

    text = wording.within(room, MEMORY_CHARACTERS, lambda limit: "\n".join(blocks(limit)))
    return FileNews(text, [*flagged, *others])


def _to_flag(
    workspace: Workspace, stale: list[Memory], paths: list[str], listener: str, tell: Tell
) -> list[Memory]:
    warned, state = visits.told(workspace.db, listener, visits.STALE), _state_of(workspace, paths)
    if state in warned:  # those that were judged against these very files need not be judged again
        stale = [memory for memory in stale if _mark(memory) not in warned]
    untold_first = sorted(stale, key=lambda memory: _mark(memory) in warned)
    judged = worst_first(workspace, untold_first[:MAX_JUDGED])
    due = [memory for memory in judged if _mark(memory) not in warned]
    marks = [_mark(memory) for memory in due[:MAX_MEMORIES]]
    plain = [_plain_mark(memory) for memory in due[:MAX_MEMORIES]]
    has_more = any(map(is_contradicted, due[MAX_MEMORIES:]))
    new = tell(visits.STALE, {*marks, *plain} if has_more else {*marks, *plain, state})
    return [memory for memory in due[:MAX_MEMORIES] if _mark(memory) in new]


def _plain_mark(memory: Memory) -> str:
    """Differs each time that the memory goes stale anew."""
    return f"{memory.id} {memory.revision}"


def _mark(memory: Memory) -> str:
    return _plain_mark(memory) + (" contradicted" if is_contradicted(memory) else "")


def _state_of(workspace: Workspace, paths: list[str]) -> str:
    parts = list(paths)
    for path in paths:
        with suppress(OSError):
            found = os.stat(os.path.join(require_checkout(workspace).root, path))
            parts.append(f"{found.st_mtime_ns}:{found.st_size}")
    return " ".join(parts)


def _changed_lines(memory: Memory, paths: list[str], limit: int) -> list[str]:
    from memlib.memories.anchors.drift.model import Judged
    from memlib.memories.anchors.drift.text import telling_lines

    assert isinstance(memory, Judged)
    here = [anchor for anchor in memory.stale if anchor.target.partition("::")[0] in paths]
    if not here:
        return []
    anchor = max(here, key=lambda each: len(each.particulars))
    lines = [anchor.note] if anchor.note else telling_lines(memory.text, anchor, limit)
    return [f"    {line}" for line in lines]
