"""The situations in which memories apply: a row for each `when` of an active memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from memlib.base.ids import text_key
from memlib.embed.feed import Feed
from memlib.memories.trigger_words import key_words
from memlib.store.connection import Connection
from memlib.store.database import take_sequence

FEED = Feed(
    "triggers",
    "SELECT w.sequence, m.scope, w.text_key AS key, w.text FROM triggers w CROSS JOIN memories m ON m.n = w.memory",
)
CHANNELS = ("file", "command", "error")


class Trigger(NamedTuple):
    row: int  # the memory's
    key: int
    text: str
    words: str  # its key words, with spaces between
    kind: str  # the memory's


def split_channel(trigger: str) -> tuple[str, str]:
    """`command: git push` gives `command` and `git push`. The channel of plain words is empty."""
    channel, colon, rest = trigger.partition(":")
    named = colon and rest.strip() and channel.strip().lower() in CHANNELS
    return (channel.strip().lower(), rest.strip().strip("`\"'")) if named else ("", trigger)


def store(db: Connection, memory_id: str, when: Sequence[str]) -> None:
    row, state = db.rows("SELECT n, state FROM memories WHERE id = ?", (memory_id,))[0]
    db.run("DELETE FROM triggers WHERE memory = ?", (row,))
    for text in when if state == "active" else ():
        words = " ".join(sorted(key_words(split_channel(text)[1])))
        db.run(
            "INSERT INTO triggers VALUES (?, ?, ?, ?, ?)",
            (take_sequence(db), row, text_key(text), text, words),
        )


def exist(db: Connection) -> bool:
    return bool(db.value("SELECT 1 FROM triggers LIMIT 1"))


def of_memories(db: Connection, condition: str, bindings: dict[str, object]) -> list[Trigger]:
    """`condition` is SQL over the memory `t`."""
    rows = db.rows(
        "SELECT w.memory, w.text_key, w.text, w.words, t.kind FROM triggers w"
        f" CROSS JOIN memories t ON t.n = w.memory WHERE {condition}",
        bindings,
    )
    return list(map(Trigger._make, rows))
