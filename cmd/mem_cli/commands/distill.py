from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from mem_console import render
from mem_console.app import App
from mem_console.options import command, id_argument
from memlib.base.errors import InvalidInputError, MemError
from memlib.base.text import count, printable
from memlib.memories.links import links_of
from memlib.memories.model import Memory

if TYPE_CHECKING:
    from memlib.upkeep.distill.cues import Cued
    from memlib.upkeep.distill.run import Distilled


@command()
@click.argument("sessions", nargs=-1, metavar="[SESSION]...")
@click.option("--since", metavar="TIME", help="Only sessions that were going on after this.")
@click.option("-n", "--limit", type=click.IntRange(min=1), help="Only this many, the latest.")
@click.option("--all-scopes", is_flag=True, help="Those of every repository and space.")
@click.option("--dry-run", is_flag=True, help="Say what would be sent, and send nothing.")
@click.option("--cues", is_flag=True, help="Instead, write cues for the memories that have none.")
def distill(app: App, sessions: tuple[str, ...], cues: bool, dry_run: bool, **choice: Any) -> None:
    """Turn captured sessions into memories, with a language model.

    By default, all that has not been distilled here. SESSION is an id, the start of one, or `last`.
    """
    if cues and sessions:
        raise click.UsageError("--cues works on memories, so it takes no session.")
    if cues:
        cued = app.mem.add_cues(dry_run=dry_run, **choice)
        _emit(app, cued, _cues_report(app, cued, dry_run))
    else:
        done = app.mem.distill(*sessions, dry_run=dry_run, **choice)
        _emit(app, done, _report(app, done, dry_run))


def _emit(app: App, done: Distilled | Cued, report: Iterator[str]) -> None:
    errors = [MemError(message, code="distill_failed") for message in done.errors]
    app.emit(done, lambda: report, error=errors[0] if errors else None)
    if errors:
        for error in errors if app.format != "json" else ():
            app.report(error)
        raise click.exceptions.Exit(1)


def _cues_report(app: App, done: Cued, dry_run: bool) -> Iterator[str]:
    memories, tokens = count(len(done.memories), "memory", "memories"), count(done.tokens, "token")
    if not done.memories and not done.waiting:
        yield "No memory here lacks cues."
    elif dry_run:
        yield f"Would send {memories} without cues, about {tokens}:"
        yield from render.memory_list(app, done.memories)
    else:
        yield from (printable(f"{each.id}  {'; '.join(each.cues)}") for each in done.memories)
        yield f"Wrote cues for {memories}, with {tokens}"
        if done.waiting:
            yield f"{count(done.waiting, 'memory', 'memories')} left for the next `mem distill --cues`"


def _report(app: App, done: Distilled, dry_run: bool) -> Iterator[str]:
    sessions = count(len(done.sessions), "session")
    if not done.sessions and not done.waiting:
        yield "There is nothing new to distil. `mem session sync` captures past conversations."
    elif dry_run:
        yield f"Would send {sessions}, about {count(done.tokens, 'token')} of conversation:"
        yield from (f"  {printable(session)}" for session in done.sessions)
    else:
        yield from render.memory_list(app, done.memories) if done.memories else ()
        made = count(len(done.memories), "memory", "memories")
        yield f"Distilled {sessions} into {made}, with {count(done.tokens, 'token')}"
        if done.superseded:
            yield f"Superseded {' '.join(done.superseded)}"
        if proposed := [memory.id for memory in done.memories if memory.state == "proposed"]:
            yield f"To approve: mem confirm {' '.join(proposed)}"
        if done.waiting:
            yield f"{count(done.waiting, 'session')} left for later"


@command()
@id_argument("ids", "ID…", nargs=-1, required=True)
def confirm(app: App, ids: tuple[str, ...]) -> None:
    """Say that stale or proposed memories hold.

    Each is anchored to the code as it is now. A proposed one becomes active, and supersedes what it contradicts.
    """
    known = [app.mem.show(each) for each in ids]
    for memory in known:  # before any is changed
        if memory.state not in ("proposed", "active"):
            raise InvalidInputError(
                f"{memory.id} is {memory.state}, not proposed", "`mem restore` brings it back."
            )
    # Oldest first, since a later proposal may replace an earlier one.
    for memory in sorted(known, key=lambda memory: memory.created):
        app.mem.confirm(memory.id)
    memories = [app.mem.show(memory.id) for memory in known]
    app.emit(memories if len(ids) > 1 else memories[0], lambda: (_confirmed(app, each) for each in memories))


def _confirmed(app: App, memory: Memory) -> str:
    links = links_of(app.workspace.db, [memory.id], "supersedes")
    replaced = " ".join(link.to for link in links if link.from_ == memory.id)
    return f"Confirmed {memory.id}" + (f", which supersedes {replaced}" if replaced else "")
