"""Verdicts on memories. Each is an event with its own id, so two machines' lists merge by union."""

from __future__ import annotations

import re
from collections.abc import Sequence

from memlib.base import times
from memlib.base.errors import InvalidInputError
from memlib.base.ids import new_id
from memlib.base.record import Json
from memlib.base.text import choice
from memlib.memories import irrelevance, learned, reads, table
from memlib.memories.confidence import QUARANTINE
from memlib.memories.writes import changing
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.workspace import Workspace

WEIGHTS = {"up": 1.0, "down": -1.0, "weak-down": -0.25, "irrelevant": 0.0}
_SPELLINGS = {"weakly-down": "weak-down", "weak": "weak-down", "irrelevant-here": "irrelevant"}


def give(workspace: Workspace, name: str, signal: str, here: str | None = None, *, noted: str = "") -> str:
    """`here` is the situation, or `noted` its hashes: for `irrelevant`, by default where the memory last fired."""
    db = workspace.db
    signal = re.sub(r"[\s_]+", "-", signal.strip().lower())
    signal = choice(_SPELLINGS.get(signal, signal), list(WEIGHTS), "kind of feedback")
    memory_id = reads.resolve_id(db, name)
    situation = irrelevance.situation_of(here) if here else noted
    if signal == "irrelevant" and not situation:
        situation = irrelevance.last_firing(db, memory_id, workspace.session)
        if not situation:
            raise InvalidInputError(
                f"it is not known where {memory_id} was irrelevant",
                "Give the prompt, file or command as `here` (--here on the command line).",
            )
    with changing(workspace) as source:
        db.run(
            "INSERT INTO feedback (id, memory, signal, weight, time, source, situation, place)"
            " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, (SELECT count(*) FROM feedback WHERE memory = ?2))",
            (new_id(), memory_id, signal, WEIGHTS[signal], times.now(), source, situation),
        )
        if signal != "up":
            learned.drop_lookups(db, workspace.session, [memory_id])
        if signal == "irrelevant":
            learned.drop_of_memory(db, memory_id)
        [(_, memory)] = reads.select(workspace, "WHERE id = :id", {"id": memory_id}, located=False)
        failing = WEIGHTS[signal] < 0 and memory.confidence < QUARANTINE
        if failing and memory.state == "active" and not memory.pinned:
            table.revise(db, memory_id, "quarantine", {"state": "quarantined"}, source)
    if signal == "up":
        learned.note_lookup(workspace, memory_id, is_right=True)
    return memory_id


def carry_over(db: Database, event: str, memory_id: str, weight: float, time: str, source: str) -> None:
    """Record a verdict that was given in another tool, unless that event is known."""
    signal = "up" if weight > 0 else "down" if weight <= WEIGHTS["down"] else "weak-down"
    db.run(
        "INSERT OR IGNORE INTO feedback (id, memory, signal, weight, time, source, place)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, (SELECT count(*) FROM feedback WHERE memory = ?2))",
        (event, memory_id, signal, weight, time, source),
    )


def copy(db: Database, sources: Sequence[str], target: str) -> None:
    """Give `target` all the events of `sources`, in the order of their times, but none for a second time."""
    sql = (
        "SELECT id FROM feedback WHERE memory IN (SELECT value FROM json_each(?1))"
        " AND (time, signal, source) NOT IN (SELECT time, signal, source FROM feedback WHERE memory = ?2)"
        " ORDER BY time, place, id"
    )
    events = db.column(sql, (as_list(sources), target))
    db.run_many(
        "INSERT INTO feedback (id, memory, place, signal, weight, time, source, situation)"
        " SELECT ?, ?, ?, signal, weight, time, source, situation FROM feedback WHERE id = ?",
        [(new_id(), target, place, event) for place, event in enumerate(events)],
    )


def receive(db: Database, row: Json) -> None:
    """Store another store's event. Events never change, so a known one is left."""
    db.run(
        "INSERT INTO feedback (id, memory, signal, weight, time, source, place, situation)"
        " VALUES (:id, :memory, :signal, :weight, :time, :source, :place, :situation) ON CONFLICT DO NOTHING",
        row,
    )
