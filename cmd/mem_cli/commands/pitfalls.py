from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from mem_console.app import App
from mem_console.options import command
from memlib.base.text import count, one_line, printable

if TYPE_CHECKING:
    from memlib.app.sessions.pitfalls import Pitfall

TEXT_CHARACTERS = 400
SHOWN_AT_THE_END = 10


@command()
@click.option("--all", "everything", is_flag=True, help="Also those that were retired or forgotten.")
@click.option("--all-scopes", is_flag=True, help="Every repository and space.")
def pitfalls(app: App, everything: bool, all_scopes: bool) -> None:
    """List the commands that keep failing, and what worked instead."""
    found = app.mem.pitfalls(everything=everything, all_scopes=all_scopes)
    app.emit(found, lambda: _lines(found))
    if not found and app.format == "text":
        app.note("No pitfalls here. mem learns one when a command fails and a changed form of it works.")
        app.note("`mem session sync` reads past conversations.")
        days = count(app.workspace.config.number("capture.output_days"), "day")
        app.note(f"It needs the commands' output, which is not kept after {days} (`capture.output_days`).")


def _lines(found: Sequence[Pitfall]) -> Iterator[str]:
    for each in found:
        labels = [
            label for label in (each.state, each.scope) if label != "active" and not label.startswith("repo:")
        ]
        label = f"({', '.join(labels)}) " if labels else ""
        details = [f"{each.record}; {each.note}" if each.note else each.record]
        details += [
            f"{line.path}:{line.line} tells the agent to do it: {line.text}" for line in each.instructions
        ]
        yield printable(f"{each.id}  {label}{one_line(each.text, TEXT_CHARACTERS)}")
        yield from (printable(f"{'':{len(each.id)}}  {detail}") for detail in details)


def closing_lines(found: Sequence[Pitfall]) -> Iterator[str]:
    """For the end of a command that has read conversations."""
    if found:
        yield from (
            "",
            "Pitfalls, from commands that failed and were put right:",
            *_lines(found[:SHOWN_AT_THE_END]),
        )
    if rest := found[SHOWN_AT_THE_END:]:
        yield f"… and {count(len(rest), 'more pitfall')}, in `mem pitfalls`"
