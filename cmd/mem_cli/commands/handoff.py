from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import click

from mem_console.app import App
from mem_console.options import command, read_text_argument
from memlib.base.text import printable
from memlib.sessions import handoffs
from memlib.sessions.model import Handoff

LISTED = 50


@command()
@click.argument("text", nargs=-1)
@click.option("--goal", help="What the work is for.")
@click.option("--state", help="Where it stands.")
@click.option(
    "--decision", "--decisions", "decisions", multiple=True, help="What was decided, and why. Repeatable."
)
@click.option(
    "--file", "--files", "files", multiple=True, metavar="PATH", help="A file that matters. Repeatable."
)
@click.option("--next", multiple=True, help="A next step. Repeatable.")
@click.option("--clear", is_flag=True, help="Stop offering the current one.")
@click.option(
    "--list", "listing", is_flag=True, help=f"Show this repository's last {LISTED}, from every branch."
)
def handoff(app: App, text: tuple[str, ...], clear: bool, listing: bool, **fields: Any) -> None:
    """Leave a summary for the next session in this worktree, on this branch.

    TEXT is plain text, Markdown with a heading for each field, or JSON, of up to 16 KB. With - it is read from
    standard input. With nothing given, the current handoff is shown.
    """
    fields = {name: value for name, value in fields.items() if value not in (None, ())}
    if clear + listing + bool(text or fields) > 1:
        raise click.UsageError("Give only one of: a handoff to save, --clear and --list.")
    if clear:
        cleared = handoffs.clear(app.workspace)
        app.emit(
            cleared or _nothing(app),
            f"Cleared handoff {cleared.id}" if cleared else "There is no handoff here",
        )
    elif listing:
        found = handoffs.history(app.workspace, LISTED)
        app.emit(found, lambda: _history(app, found))
    elif text or fields:
        saved = handoffs.save(app.workspace, read_text_argument(app, " ".join(text)), fields)
        app.emit(saved, f"Saved handoff {saved.id} for {saved.branch or saved.worktree}")
    elif current := app.mem.handoff():
        app.emit(current, "\n".join(handoffs.handoff_lines(app.workspace.db, current)))
    else:
        app.emit(_nothing(app), "There is no handoff for this worktree and branch. --list shows the others.")


def _nothing(app: App) -> list[Handoff] | None:
    return [] if app.format == "jsonl" else None


def _history(app: App, found: list[Handoff]) -> Iterator[str]:
    for each in found:
        head, *rest = handoffs.handoff_lines(app.workspace.db, each)
        yield printable("\n".join([f"{head}, in {each.worktree}", *rest, ""]))
    if not found:
        app.note("There are no handoffs here yet.")
