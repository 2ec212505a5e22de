"""Named lists of steps that a session starts, advances and completes."""

from __future__ import annotations

import json

from memlib.base import times
from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.record import Record
from memlib.base.text import count, one_line
from memlib.store import clock
from memlib.store.connection import as_list
from memlib.store.database import Database


class Workflow(Record):
    name: str
    steps: list[str]
    state: str = "defined"  # or, in a session: running, completed or abandoned
    done: int = 0  # how many of the steps, which are taken in order
    session: str | None = None

    @property
    def open_steps(self) -> list[str]:
        return self.steps[self.done :]

    def summary(self) -> str:
        return f"{self.name}: {self.state}, {self.done} of {count(len(self.steps), 'step')} done"

    def lines(self) -> list[str]:
        """Stored text: the caller frames it for an agent, or escapes it for a terminal."""
        steps = [
            f"{number}. [{'x' if number <= self.done else ' '}] {step}"
            for number, step in enumerate(self.steps, 1)
        ]
        return [self.summary(), *steps]


_FIELDS = ", ".join(Workflow._fields)


def _read(db: Database, sql: str, *bindings: object) -> list[Workflow]:
    return [
        Workflow(name=name, steps=json.loads(steps), state=state, done=done, session=session)
        for name, steps, state, done, session in db.rows(sql, bindings)
    ]


def canonical_name(name: str) -> str:
    return "-".join(name.lower().split())


def open_in(db: Database, session: str) -> list[Workflow]:
    return _read(
        db, f"SELECT {_FIELDS} FROM workflows WHERE session = ? AND state = 'running' ORDER BY n", session
    )


def is_running(db: Database, session: str, name: str) -> bool:
    return any(each.name == canonical_name(name) for each in open_in(db, session))


def start(db: Database, session: str, defined: Workflow) -> Workflow:
    """One that is running already keeps its place."""
    with db.write():
        db.run(
            "INSERT OR IGNORE INTO workflows (session, name, state, steps, updated) VALUES (?, ?, 'running', ?, ?)",
            (session, defined.name, as_list(defined.steps), times.now()),
        )
        return _running(db, session, defined.name)


def advance(db: Database, session: str, name: str | None, step: str | None = None) -> Workflow:
    """Mark the next step done. Naming it, by number or words, makes a repeated call harmless."""
    with db.write():
        workflow = _running(db, session, name)
        number = _number_of(workflow, step) if step else min(workflow.done + 1, len(workflow.steps))
        if number > workflow.done + 1:
            raise InvalidInputError(
                f"step {workflow.done + 1} of `{workflow.name}` is still open", "Steps go in order."
            )
        return _save(db, workflow.replace(done=max(number, workflow.done)))


def complete(db: Database, session: str, name: str | None) -> Workflow:
    with db.write():
        workflow = _running(db, session, name)
        if workflow.open_steps:
            raise InvalidInputError(
                f"`{workflow.name}` has {count(len(workflow.open_steps), 'open step')}",
                "Advance past each once it is done, or abandon the workflow with a reason.",
            )
        return _save(db, workflow.replace(state="completed"))


def abandon(db: Database, session: str, name: str | None) -> Workflow:
    with db.write():
        return _save(db, _running(db, session, name).replace(state="abandoned"))


def take_unreported(db: Database, session: str) -> list[Workflow]:
    """Those with open steps. Each is given once, even to two hooks that race."""
    test = "session = ? AND state = 'running' AND NOT reported AND done < json_array_length(steps)"
    if not db.value(f"SELECT 1 FROM workflows WHERE {test}", (session,)):
        return []
    with db.write():
        return _read(db, f"UPDATE workflows SET reported = 1 WHERE {test} RETURNING {_FIELDS}", session)


def erase_session(db: Database, session: str) -> None:
    with db.write():
        db.run("DELETE FROM workflows WHERE session = ?", (session,))


def prune(db: Database, days: int) -> None:
    with db.write():
        db.run("DELETE FROM workflows WHERE updated < ?", (clock.days_ago(db, max(days, 1)),))


def _running(db: Database, session: str, name: str | None) -> Workflow:
    found = [each for each in open_in(db, session) if not name or each.name == canonical_name(name)]
    if len(found) > 1:
        raise InvalidInputError(
            "several workflows are running", f"Name one of: {', '.join(each.name for each in found)}."
        )
    if not found:
        named = f" {one_line(name, 60)!r}" if name else ""
        raise NotFoundError(f"no workflow{named} is running in this session", "Start it first.")
    return found[0]


def _number_of(workflow: Workflow, step: str) -> int:
    words = " ".join(step.lower().split())
    numbered = list(enumerate((each.lower() for each in workflow.steps), 1))
    if words.isdecimal():
        found = [number for number, _ in numbered if str(number) == words]
    else:
        found = [number for number, text in numbered if text == words] or [
            number for number, text in numbered if words in text
        ]
    if len(found) != 1:
        raise InvalidInputError(
            f"{one_line(step, 60)!r} names {'several steps' if found else 'no step'} of `{workflow.name}`",
            f"Give its number, from 1 to {len(workflow.steps)}.",
        )
    return found[0]


def _save(db: Database, workflow: Workflow) -> Workflow:
    db.run(
        "UPDATE workflows SET state = ?, done = ?, updated = ? WHERE session = ? AND name = ? AND state = 'running'",
        (workflow.state, workflow.done, times.now(), workflow.session, workflow.name),
    )
    return workflow
