from __future__ import annotations

from collections.abc import Iterator

import click

from mem_console import render
from mem_console.app import App
from mem_console.options import command, session_option
from memlib.store.activity import Activity


@command()
def brief(app: App) -> None:
    """Show what an agent is told when a session starts here."""
    made = app.mem.brief()
    app.emit(made, made.text)


@command()
@session_option("Only this session; with no id, the latest here.")
@click.option(
    "-n", "--limit", type=click.IntRange(min=0), default=50, show_default=True, help="At most this many."
)
@click.option("--all-scopes", is_flag=True, help="Every repository and space.")
def log(app: App, session: str | None, limit: int, all_scopes: bool) -> None:
    """Show queries, injections, saves and feedback, with their reasons."""
    entries = app.mem.log(session=session, limit=limit, all_scopes=all_scopes)
    app.emit(entries, lambda: _lines(app, entries))
    if not entries and app.format == "text":
        app.note("Nothing has happened here yet.")


def _lines(app: App, entries: list[Activity]) -> Iterator[str]:
    heads = [
        (each.time, f"{each.host} {each.session[:13]}" if each.session else "-", each.kind)
        for each in entries
    ]
    return render.entries(app, heads, [(_story(each), ()) for each in entries], render.HIT_LINES)


def _story(entry: Activity) -> str:
    cost = f" ({entry.tokens} tokens)" if entry.tokens else ""
    if entry.kind in ("query", "brief"):
        return f"{entry.reason} -> {' '.join(entry.ids) or 'no memories'}{cost}"
    return (
        entry.reason + cost
        if entry.kind == "injection" or not entry.ids
        else f"{entry.ids[0]}: {entry.reason}"
    )
