from __future__ import annotations

from collections.abc import Iterator

import click

from mem_console import render
from mem_console.app import App
from mem_console.options import group
from memlib.base.text import printable
from memlib.gate.overrides import Override

_ids_argument = click.argument("ids", metavar="ID...", nargs=-1, required=True)


def _in_full(app: App, shown: list[Override]) -> Iterator[str]:
    """Every line of a text is indented, so that a call cannot pass itself off as another entry."""
    for each in shown:
        session = f"{each.host} {(each.session or '')[:13]}" if each.host else ""
        yield f"{render.styled(app, each.id, 'name')}  {each.state}  {each.updated}  {printable(session)}".rstrip()
        fields = {
            "call": each.call,
            "with": f"{each.tool} in {each.cwd}",
            "blocked": each.blocked_by,
            "reason": each.reason,
        }
        for label, text in fields.items():
            for number, line in enumerate(printable(text).splitlines()):
                yield f"  {'' if number else label:8} {line}"


@group("list")
def override() -> None:
    """Answer an agent that asks to make a blocked call."""


@override.command("list")
@click.option("--all", "everything", is_flag=True, help="Every blocked call, asked for or not.")
@click.pass_obj
def list_command(app: App, everything: bool) -> None:
    """Show the requests that wait, and the approvals not yet used."""
    found = app.mem.override_list(all=everything)
    app.emit(found, lambda: _in_full(app, found))
    if app.format != "text":
        return
    if any(each.state == "requested" for each in found):
        app.note("Answer with `mem override approve ID` or `mem override reject ID`.")
    elif not found:
        app.note(
            "No call has been blocked." if everything else "No request waits. --all shows every blocked call."
        )


@override.command()
@_ids_argument
@click.pass_obj
def approve(app: App, ids: tuple[str, ...]) -> None:
    """Let that very call through once, within a day. Not from an agent's shell."""
    approved = app.mem.override_approve(*ids)
    app.emit(approved, lambda: _in_full(app, approved))
    if app.format == "text":
        app.note("Tell the agent to try again.")


@override.command()
@_ids_argument
@click.pass_obj
def reject(app: App, ids: tuple[str, ...]) -> None:
    """Refuse a request, or take back an approval."""
    rejected = app.mem.override_reject(*ids)
    app.emit(rejected, lambda: _in_full(app, rejected))
