from __future__ import annotations

import click

from mem_cli import hook as hook_program
from mem_console.app import App
from mem_console.options import command
from memlib.base.pauses import set_paused
from memlib.hosts import HOSTS


@command()
@click.option("--host", type=click.Choice(HOSTS), required=True, help="Whose event it is.")
@click.option("--with", "features", default="", metavar="FEATURES", help="Act for these too: chat,alerts.")
@click.option("--serve", is_flag=True, help="Stay, and answer one event on each line, as a plugin asks.")
def hook(app: App, host: str, features: str, serve: bool) -> None:
    """Answer one event from a host, on standard input. Always exits 0.

    Setup also wires `mem hook --wait`, which waits beside an idle session and exits 2 to wake it for mail.
    """
    hook_program.run(
        ["--host", host, "--with", features, "--db", app.db or "", *(["--serve"] if serve else [])]
    )


@command()
def pause(app: App) -> None:
    """Stop all hooks, in running sessions too."""
    set_paused(app.workspace.paths, True)
    app.emit(
        {"paused": True}, "Paused: hooks do nothing until `mem resume`. The commands and tools still work."
    )


@command()
def resume(app: App) -> None:
    """Let hooks act again."""
    set_paused(app.workspace.paths, False)
    app.emit({"paused": False}, "Resumed")
