"""The memories about the files that an agent has touched."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from memlib.base.text import framed
from memlib.memories import standing
from memlib.memories.anchors.about import memories_about
from memlib.memories.anchors.status import STALE
from memlib.memories.model import Memory
from memlib.recall import wording
from memlib.store import visits
from memlib.store.workspace import Workspace

MAX_MEMORIES = 5  # of each sort; the rest come with the next touch
MEMORY_CHARACTERS = 450
STALE_LABEL = (
    "The code that these memories describe has changed. If one is now wrong, correct it with mem's revise or forget; "
    "if it still holds, call revise with only its id."
)
Tell = Callable[[str, Iterable[str]], set[str]]


class FileNews(NamedTuple):
    text: str
    memories: list[Memory]


def _staleness(memory: Memory) -> str | None:
    """Differs each time that the memory goes stale anew."""
    return (
        f"{memory.id} {memory.revision}" if any(anchor.status in STALE for anchor in memory.about) else None
    )


def news_about(workspace: Workspace, paths: list[str], listener: str, tell: Tell) -> FileNews:
    """Each memory comes once in a session, and once more if it goes stale."""
    about = {memory.id: memory for path in paths for memory in memories_about(workspace, path)}.values()
    given, warned = (visits.told(workspace.db, listener, topic) for topic in (visits.MEMORIES, visits.STALE))
    stale = {mark: memory for memory in about if (mark := _staleness(memory)) and mark not in warned}
    flagged = [stale[mark] for mark in sorted(tell(visits.STALE, list(stale)[:MAX_MEMORIES]))]
    sound = [memory for memory in about if not _staleness(memory) and memory.id not in given][:MAX_MEMORIES]
    new = tell(visits.MEMORIES, [memory.id for memory in [*flagged, *sound]])
    sound = [memory for memory in sound if memory.id in new]
    notes = standing.unmerged_notes(workspace, [*flagged, *sound])
    blocks = [
        framed(
            label,
            "\n".join(
                wording.memory_line(each, MEMORY_CHARACTERS, notes=notes[each.id]) for each in memories
            ),
        )
        for label, memories in ((STALE_LABEL, flagged), (wording.FRAME_LABEL, sound))
        if memories
    ]
    return FileNews("\n".join(blocks), [*flagged, *sound])
