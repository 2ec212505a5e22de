"""Where a memory was called irrelevant. A situation is kept as short hashes of its words, never as text."""

from __future__ import annotations

import time
from collections.abc import Iterable

from memlib.base.ids import text_key
from memlib.memories.model import Memory
from memlib.memories.trigger_words import key_words, situation_words
from memlib.store.connection import Connection

ALIKE = 0.6  # the share of the shorter situation's words that the other has
MAX_WORDS = 60


def _hashes(words: Iterable[str]) -> set[str]:
    return {f"{text_key(word) & 0xFFFFFF:06x}" for word in words}


def situation_of(text: str) -> str:
    return " ".join(sorted(_hashes(situation_words(text)))[:MAX_WORDS])


def firing_note(memory_id: str, text: str) -> tuple[str, str]:
    """The topic and item under which a session's record says where a memory fired."""
    return f"fired {memory_id}", f"{time.time():017.6f} {situation_of(text)}"


def last_firing(db: Connection, memory_id: str, session: str | None) -> str:
    """In this session or its sub-agents if it fired there, and else in any."""
    note = db.value(
        "SELECT item FROM told WHERE topic = ? ORDER BY instr(session || ' ', ? || ' ') = 1 DESC, item DESC",
        (f"fired {memory_id}", session),
    )
    return str(note or "").partition(" ")[2]


def rules_out(db: Connection, memory: Memory, text: str) -> bool:
    """Whether the last word on a situation like this one was `irrelevant`."""
    events = db.rows(
        "SELECT signal, situation FROM feedback WHERE memory = ? AND situation != ''"
        " AND signal IN ('irrelevant', 'up') ORDER BY time DESC, place DESC, id",
        (memory.id,),
    )
    if not events:
        return False
    # The trigger's own words are in every situation that fires it, so only the others tell two apart.
    own = _hashes(word for trigger in memory.when for word in key_words(trigger))
    now = set(situation_of(text).split()) - own
    for signal, situation in events:
        then = set(situation.split()) - own
        if now == then or len(now & then) >= max(ALIKE * min(len(now), len(then)), 1):
            return bool(signal == "irrelevant")
    return False
