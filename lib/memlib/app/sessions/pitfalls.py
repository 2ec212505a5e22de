"""Pitfalls as the user sees them: each with its record, and with the instruction that leads an agent into it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from memlib.app.prime.instructions import Instructions
from memlib.base.errors import StorageError
from memlib.base.record import Record
from memlib.base.text import count, one_line
from memlib.hosts import SOURCES, get_host
from memlib.memories import reads
from memlib.memories.model import Memory
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace
from memlib.upkeep.pitfalls import lessons, proof, tables
from memlib.upkeep.pitfalls.forms import has_word
from memlib.upkeep.pitfalls.run import mine_now
from memlib.upkeep.pitfalls.steps import steps_of
from memlib.upkeep.pitfalls.tables import Row
from memlib.upkeep.proposals import LIVE

LINE_CHARACTERS = 160
MAX_LINES = 3
_IN_SCOPES = (
    "memory IN (SELECT id FROM memories WHERE id = memory AND scope IN (SELECT value FROM json_each(?)))"
)
_FORBIDDING = r"(?i)\b(?:never|not|don't|avoid|instead of|rather than|fails?|wrong)\b|❌"
_SWEEPING = r"(?i)\b(?:always|prefix|every|all)\b"
_NOTES = {
    proof.HELD: "its fix skips a check or takes a risk, so it waits for `mem confirm`",
    proof.WORKS: "the command has worked since",
    proof.GONE: "its script or configuration is gone",
}


class InstructionLine(Record):
    path: str
    line: int
    text: str


class Pitfall(Record):
    id: str  # its memory's
    scope: str
    state: str  # the memory's, or `retired`
    text: str
    command: str  # the form that fails
    cause: str
    runs: int
    failures: int
    conversations: int  # that it failed in
    last_failure: str | None
    warned: str | None  # when mem first gave it to an agent
    failures_since: int
    record: str  # those figures in words
    note: str | None  # why it waits, or was retired
    instructions: list[InstructionLine]  # that tell an agent to do the failing thing


class PitfallTally(Record):
    active: int
    warned: int  # conversations that were told of one, and whose commands' outcomes are in the archive
    repeated: int  # failures, in a conversation that had already been told of that pitfall


def list_pitfalls(
    workspace: Workspace, scopes: Sequence[str], *, everything: bool = False, learn: bool = True
) -> list[Pitfall]:
    """The active ones first, and the costliest first among them."""
    db = workspace.db
    if learn:
        with suppress(StorageError):  # where it cannot write, mem still reads
            mine_now(workspace)
    rows = {row.memory: row for row in tables.select(db, _IN_SCOPES, as_list(scopes)) if row.memory}
    memories = [each for each in reads.by_ids(workspace, list(rows)) if everything or each.state in LIVE]
    if not memories:
        return []
    told, warnings = instructions_of(workspace), _warnings(db, scopes)
    found = [_described(workspace, rows[each.id], each, told, warnings.get(each.id, {})) for each in memories]
    return sorted(
        found, key=lambda each: (each.state != "active", each.state not in LIVE, -each.conversations)
    )


def _described(
    workspace: Workspace, row: Row, memory: Memory, told: dict[str, str], warnings: dict[str, str]
) -> Pitfall:
    runs = proof.record_of(workspace.db, row)
    failures, conversations = [run.time for run in runs if run.failed], proof.conversations_in(runs)
    warned = min(
        filter(None, [row.warned, *(moment.rstrip("+") for moment in warnings.values())]), default=None
    )
    since = sum(run.failed for run in runs if warned and (run.time > warned or _was_warned(warnings, run)))
    record = (
        f"failed {len(failures):,} of {count(len(runs), 'time')} in {count(conversations, 'conversation')}"
    )
    if warned:
        record += f", {since or 'none'} since mem began to warn"
    is_retired = memory.state not in LIVE and not lessons.is_dismissed(workspace.db, memory.id)
    return Pitfall(
        id=memory.id,
        scope=memory.scope,
        state="retired" if is_retired else memory.state,
        text=memory.text,
        command=row.form.command,
        cause=row.kind,
        runs=len(runs),
        failures=len(failures),
        conversations=conversations,
        last_failure=max(failures, default=None),
        warned=warned,
        failures_since=since,
        record=record,
        note=_NOTES.get(row.verdict) if memory.state != "active" else None,
        instructions=misleading_lines(workspace, row, told),
    )


def _warnings(db: Database, scopes: Sequence[str]) -> dict[str, dict[str, str]]:
    """For each pitfall, when each session was first told of it.

    Times are in whole seconds. A `+` marks a warning that came with a call, and so after the calls of its second.
    """
    found: dict[str, dict[str, str]] = {}
    for memory, session, moment in db.rows(
        "SELECT i.value, a.session, min(a.time || iif(a.kind = 'brief', '', '+')) FROM activity a, json_each(a.ids) i"
        f" WHERE a.kind != 'query' AND a.session IS NOT NULL AND i.value IN"
        f" (SELECT memory FROM pitfalls WHERE {_IN_SCOPES}) GROUP BY 1, 2",
        (as_list(scopes),),
    ):
        found.setdefault(memory, {})[session] = moment
    return found


def _was_warned(warnings: dict[str, str], run: tables.Run) -> bool:
    return run.conversation in warnings and warnings[run.conversation] <= run.time


def tally(db: Database, scopes: Sequence[str]) -> PitfallTally:
    rows = tables.select(db, _IN_SCOPES, as_list(scopes))
    warnings = _warnings(db, scopes) if rows else {}
    unrecorded = [name for name in SOURCES if not get_host(name).records_results]
    in_list = "IN (SELECT value FROM json_each(?))"
    return PitfallTally(
        active=db.value(
            f"SELECT count(*) FROM memories WHERE state = 'active' AND id {in_list}",
            (as_list(row.memory for row in rows),),
        ),
        warned=db.value(
            f"SELECT count(DISTINCT id) FROM sessions WHERE state = 'active' AND id {in_list} AND NOT host {in_list}",
            (as_list({session for told in warnings.values() for session in told}), as_list(unrecorded)),
        ),
        repeated=sum(
            run.failed and _was_warned(warnings[row.memory], run)
            for row in rows
            if row.memory in warnings
            for run in tables.runs_of(db, row.n)
        ),
    )


def instructions_of(workspace: Workspace) -> dict[str, str]:
    """The text of this project's instruction files, by their paths from its root."""
    if not workspace.checkout:
        return {}
    root = workspace.checkout.root
    return {
        os.path.relpath(path, root): text for path, text in Instructions(root, workspace.warn).texts.items()
    }


def misleading_lines(workspace: Workspace, row: Row, told: dict[str, str]) -> list[InstructionLine]:
    """Those that give the failing form. Failing that, one that puts a needless wrapper before every command."""
    ways = tables.ways_round(workspace.db, row.n)
    program, *wrapped = row.head.split()
    lines = [
        (path, number, line)
        for path, text in told.items()
        for number, line in enumerate(text.split("\n"), 1)
        if program in line
        and not any(preparation and preparation in _near(text, number) for _, preparation in ways)
    ]
    found = [
        each
        for each in lines
        for command in _commands_in(each[2])
        for step in steps_of(command)
        if row.form.fits(step) and not any(added and has_word(step, added) for added, _ in ways)
    ]
    fixes = [each.fix.wording for each in tables.sightings_of(workspace.db, row.n)]
    if not found and wrapped and any(wording.startswith(f"`{wrapped[0]}") for wording in fixes):
        found = [each for each in lines if program in _commands_in(each[2]) and re.search(_SWEEPING, each[2])]
    redactor = Redactor(workspace.db)
    return [
        InstructionLine(path=path, line=number, text=one_line(redactor.redact(line)[0], LINE_CHARACTERS))
        for path, number, line in list(dict.fromkeys(found))[:MAX_LINES]
    ]


def _near(text: str, number: int) -> str:
    """A line, and the few before it."""
    return "\n".join(text.split("\n")[max(number - 1 - MAX_LINES, 0) : number])


def _commands_in(line: str) -> Iterator[str]:
    """What a line of Markdown tells its reader to run."""
    for clause in re.split(r"[.;,:] ", line):
        allowed = re.split(_FORBIDDING, clause)[0]
        if "`" in clause:
            yield from allowed.split("`")[1::2]
        else:
            yield allowed.strip(" \t>*$-.")
            yield from re.findall(r"(?i)(?:^\W*(?:always )?(?:run|use)|\bwith) (.*\w)", allowed)
