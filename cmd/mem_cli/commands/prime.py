from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from mem_cli.commands.pitfalls import closing_lines
from mem_console import render
from mem_console.app import App
from mem_console.options import command
from memlib.base.errors import MemError
from memlib.base.text import count, one_line, printable

if TYPE_CHECKING:
    from memlib.app.prime.run import Primed

SHOWN_CHECKS = 6
SUBJECT_CHARACTERS = 100


@command()
@click.option("--no-sessions", is_flag=True, help="Do not read this project's past conversations.")
@click.option("--no-agent", is_flag=True, help="Do not offer to have an agent study the project.")
def prime(app: App, no_sessions: bool, no_agent: bool) -> None:
    """Give this project a first memory: code, history, past sessions, how to build.

    It needs no model, and is safe to run again: it updates its own facts and leaves yours alone.
    """
    done = app.mem.prime(sessions=not no_sessions)
    app.emit(done, lambda: map(printable, _lines(done)))
    if not no_agent and app.format == "text" and sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
        _offer_primer(app, done.index.root)


def _lines(done: Primed) -> Iterator[str]:
    from memlib.app.code.graph_text import indexed_lines
    from memlib.app.prime.instructions import usual_files

    yield indexed_lines(done.index)[0]
    yield f"Read {count(done.history.commits, 'commit')}"
    if done.sessions:
        yield f"Read {count(done.sessions.sessions, 'session')}: {count(done.sessions.turns, 'new turn')}"
    for fact in done.facts:
        if fact.outcome == "yours":
            yield f"Left alone {fact.id or '(purged)'}  {fact.topic}: edited, forgotten or saved elsewhere"
        elif fact.id:
            yield f"{fact.outcome.capitalize():10} {fact.id}  {one_line(fact.text, 400)}"
    if covered := [fact.topic for fact in done.facts if fact.outcome == "covered"]:
        yield f"Already in {' or '.join(usual_files())}: {', '.join(covered)}"
    if not done.facts:
        yield "Saved no facts: found no build file that says how to build or test"
    yield from _overview_lines(done)
    yield from closing_lines(done.pitfalls)


def _overview_lines(done: Primed) -> Iterator[str]:
    if done.history.fixes:
        yield from ("", "Where fixes cluster (`mem why PATH` tells the story):")
    for file in done.history.fixes:
        yield f"  {file.path}: {file.fixes} fixes in {count(file.commits, 'commit')}"
        yield f"    such as: {one_line(file.example, SUBJECT_CHARACTERS)}"
    if done.history.reverts:
        yield from ("", "What was reverted:")
    for revert in done.history.reverts:
        yield f"  {render.local_day(revert.time)} [{revert.id}] {one_line(revert.summary, SUBJECT_CHARACTERS)}"
        if revert.reason:
            yield f"    {revert.reason}"
    if done.ci:
        yield from ("", "What CI runs that no instruction file mentions:")
    for check in done.ci[:SHOWN_CHECKS]:
        yield f"  {check.command}  ({check.path})"
    if len(done.ci) > SHOWN_CHECKS:
        yield f"  … and {len(done.ci) - SHOWN_CHECKS} more, in --json"


def _offer_primer(app: App, root: str) -> None:
    from memlib.app.prime import primer
    from memlib.hosts.callers import in_agent_shell

    hosts = primer.installed_hosts(app.workspace.env)
    if in_agent_shell(app.workspace.env) or not hosts:
        return
    app.say(
        "\nAn agent can now study the project and save its design and conventions. That uses your plan or tokens."
    )
    for host in hosts:
        client = host.program
        if app.confirm(f"Start {client} with the {primer.SKILL} skill?", default=False):
            arguments = primer.primer_command(host)
            env = {**app.workspace.env, "PWD": root} | ({"MEM_DB": app.workspace.db.path} if app.db else {})
            app.close()
            os.chdir(root)
            try:
                os.execvpe(client, arguments, env)
            except OSError as error:
                raise MemError(
                    f"`{client}` did not start: {error.strerror}", "The facts are saved. Check that it runs."
                ) from None
