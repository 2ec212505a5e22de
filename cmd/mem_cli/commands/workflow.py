from __future__ import annotations

import click

from mem_console.app import App
from mem_console.options import group
from memlib.gate.workflows import Workflow

_running_name = click.argument("name", required=False)
_session_option = click.option("--session", metavar="ID", help="Default: your own, or else the latest here.")


def _emit(app: App, shown: Workflow) -> None:
    app.emit(shown, "\n".join(shown.lines()))


@group("list")
def workflow() -> None:
    """Define lists of steps, and take a session through them."""


@workflow.command("list")
@_session_option
@click.pass_obj
def list_command(app: App, session: str | None) -> None:
    """Show the workflows that are running, and those that are defined."""
    found = app.mem.workflow_list(session=session)
    listing = "\n\n".join("\n".join(each.lines()) for each in found)
    app.emit(found, listing or "No workflows. Define one with `mem workflow add NAME STEP...`.")


@workflow.command()
@click.argument("name")
@click.argument("steps", metavar="STEP...", nargs=-1, required=True)
@click.pass_obj
def add(app: App, name: str, steps: tuple[str, ...]) -> None:
    """Define a workflow in your settings, or replace its steps. Quote each step."""
    _emit(app, app.mem.workflow_add(name, list(steps)))


@workflow.command()
@click.argument("name")
@click.pass_obj
def remove(app: App, name: str) -> None:
    """Take a workflow out of your settings, and show the steps that it had."""
    _emit(app, app.mem.workflow_remove(name).replace(state="removed"))


@workflow.command()
@click.argument("name")
@click.argument("steps", metavar="[STEP]...", nargs=-1)
@_session_option
@click.pass_obj
def start(app: App, name: str, steps: tuple[str, ...], session: str | None) -> None:
    """Start a workflow. Give its steps if it is not defined."""
    _emit(app, app.mem.workflow_start(name, list(steps), session=session))


@workflow.command()
@_running_name
@click.option("--step", help="Its number or words, to be sure that it is the one meant.")
@_session_option
@click.pass_obj
def advance(app: App, name: str | None, step: str | None, session: str | None) -> None:
    """Mark the next step done."""
    _emit(app, app.mem.workflow_advance(name, step=step, session=session))


@workflow.command()
@_running_name
@_session_option
@click.pass_obj
def complete(app: App, name: str | None, session: str | None) -> None:
    """End a workflow whose steps are all done."""
    _emit(app, app.mem.workflow_complete(name, session=session))


@workflow.command()
@_running_name
@click.option("--reason", required=True, help="Why, for the log.")
@_session_option
@click.pass_obj
def abandon(app: App, name: str | None, reason: str, session: str | None) -> None:
    """End a workflow with steps open."""
    _emit(app, app.mem.workflow_abandon(name, reason=reason, session=session))
