from __future__ import annotations

import re

import click

from mem_console import render
from mem_console.app import App
from mem_console.options import group, read_text_argument, words
from memlib.sessions.focus import Focus, closed_priorities, focus_lines

scope_option = click.option(
    "--scope", shell_complete=words("user", "repo", "space:"), help="user, repo or space:NAME."
)


def _emit(app: App, shown: Focus) -> None:
    app.emit(shown, "\n".join(focus_lines(app.workspace.db, shown)))


def _texts(app: App, given: list[str]) -> list[str]:
    if given != ["-"]:
        return given
    lines = read_text_argument(app, "-").splitlines()
    # Blank input is passed on as one empty priority, which is refused: an empty pipe must not clear the list.
    return [re.sub(r"^\s*(?:[-*+]|\d+[.)])\s+(?:\[ \]\s+)?", "", line) for line in lines if line.strip()] or [
        ""
    ]


@group("show")
def focus() -> None:
    """Show and edit working memory: priorities and recent activity."""


@focus.command()
@scope_option
@click.pass_obj
def show(app: App, scope: str | None) -> None:
    """Show the open priorities and the latest sessions."""
    _emit(app, app.mem.focus(scope=scope))


@focus.command()
@click.argument("text", nargs=-1, required=True)
@scope_option
@click.pass_obj
def add(app: App, text: tuple[str, ...], scope: str | None) -> None:
    """Add a priority, of up to 400 bytes. With - each line of standard input is one."""
    _emit(app, app.mem.focus(add=_texts(app, [" ".join(text)]), scope=scope))


@focus.command()
@click.argument("priorities", metavar="PRIORITY...", nargs=-1, required=True)
@scope_option
@click.pass_obj
def done(app: App, priorities: tuple[str, ...], scope: str | None) -> None:
    """Finish priorities, each named by its number, its id or some of its words."""
    _emit(app, app.mem.focus(done=priorities, scope=scope))


@focus.command("set")
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@scope_option
@click.pass_obj
def set_priorities(app: App, texts: tuple[str, ...], scope: str | None) -> None:
    """Replace one scope's priorities: one for each TEXT, or with - for each line of standard input."""
    _emit(app, app.mem.focus(replace=_texts(app, list(texts)), scope=scope))


@focus.command()
@scope_option
@click.pass_obj
def clear(app: App, scope: str | None) -> None:
    """Drop one scope's priorities. They stay in the history."""
    _emit(app, app.mem.focus(replace=[], scope=scope))


@focus.command()
@click.pass_obj
def history(app: App) -> None:
    """List the priorities that were finished or dropped."""
    closed = closed_priorities(app.workspace)
    app.emit(
        closed, lambda: render.table(app, [(each.id, each.updated, each.state, each.text) for each in closed])
    )
