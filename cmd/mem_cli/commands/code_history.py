from __future__ import annotations

import click

from mem_console.app import App
from mem_console.parsing import command
from memlib.app.history_text import changes_lines, why_lines
from memlib.base.text import printable


@command()
@click.argument("revision", metavar="[REV]", required=False)
def changes(app: App, revision: str | None) -> None:
    """Show the symbols that have changed, their callers, and the memories in doubt.

    It compares the working tree with HEAD, or with the commit at which this branch left REV.
    """
    found = app.mem.changes(revision)
    app.emit(found, lambda: map(printable, changes_lines(found)))


@command()
@click.argument("place", metavar="PATH[:LINE]", type=click.Path(readable=False))
def why(app: App, place: str) -> None:
    """Show the conversations, memories and commits behind a file or a line."""
    found = app.mem.why(place)
    app.emit(found, lambda: map(printable, why_lines(found)))
