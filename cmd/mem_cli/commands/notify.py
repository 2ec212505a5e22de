from __future__ import annotations

import click

from mem_console.app import App
from mem_console.options import command, read_text_argument
from memlib.base import faults
from memlib.base.settings import NOTIFY_MODES


@command()
@click.argument("text")
@click.option("--title", default="mem", help="The banner's heading, such as who is speaking.")
@click.option(
    "--mode",
    type=click.Choice(NOTIFY_MODES, case_sensitive=False),
    help="Default: the setting `notify.mode`.",
)
@click.option("--log-problems", is_flag=True, hidden=True)  # for alerts, whose warnings nobody sees
def notify(app: App, text: str, title: str, mode: str | None, log_problems: bool) -> None:
    """Show a desktop banner, speak, or both.

    With no desktop it warns, and still exits 0. Put `--` before a text that starts with a dash.
    """
    from memlib.mail import desktop

    workspace = app.workspace
    notified = desktop.notify(workspace, read_text_argument(app, text), title=title, mode=mode)
    for problem in notified.problems:
        workspace.warn(problem)
        if log_problems:
            faults.record(workspace.paths, "alert", problem)
    app.emit(notified, notified.summary())
