from __future__ import annotations

import click

from mem_console.app import App
from mem_console.options import command
from memlib.app.code.history_text import changes_lines, why_lines
from memlib.base.errors import MemError
from memlib.base.text import printable


@command()
@click.argument("revision", metavar="[REV]", required=False)
@click.option(
    "--check", is_flag=True, help="List the shared memories that it makes stale, and exit 1 if any."
)
@click.option("--markdown", is_flag=True, help="With --check: print a report for a pull request.")
def changes(app: App, revision: str | None, check: bool, markdown: bool) -> None:
    """Show the symbols that have changed, their callers, and the memories in doubt.

    It compares the working tree with HEAD, or with the commit at which this branch left REV.
    --check is for CI: it reads .mem/memories/ and git, and needs no database or model.
    """
    if markdown and (not check or app.format != "text"):
        raise click.UsageError("--markdown needs --check, and does not go with --json or --jsonl.")
    if check:
        _check(app, revision, markdown)
    else:
        found = app.mem.changes(revision)
        app.emit(found, lambda: map(printable, changes_lines(app.workspace, found)))


def _check(app: App, revision: str | None, markdown: bool) -> None:
    from memlib.app.code.check_text import check_lines, check_markdown, summary

    checked = app.mem.check_changes(revision)
    error = MemError(summary(checked), code="stale_memories") if checked.stale else None
    app.searched_scopes = []  # or --json would open the database to name them
    render = check_markdown if markdown else check_lines
    app.emit(
        checked.stale if app.format == "jsonl" else checked,
        lambda: render(checked),
        error=error,
        verbatim=markdown,
    )
    if error:
        raise click.exceptions.Exit(1)


@command()
@click.argument("place", metavar="SYMBOL|PATH[:LINE]", type=click.Path(readable=False))
def why(app: App, place: str) -> None:
    """Tell the story of a symbol, a file or a line: commits, conversations and memories."""
    found = app.mem.why(place)
    app.emit(found, lambda: map(printable, why_lines(app.workspace, found)))
