from __future__ import annotations

import sys

import click

from mem_console.app import App
from mem_console.options import command


@command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=7412, help="Default: 7412; 0 takes a free one."
)
@click.option("--no-open", is_flag=True, help="Only print the address; open no browser.")
def ui(app: App, port: int, no_open: bool) -> None:
    """See what mem knows in a browser, and put it right.

    The page is served to this machine only, until you press Ctrl-C. The address holds a key: keep it to yourself.
    """
    from memlib.app.ui.server import serve

    def announce(url: str) -> None:
        app.emit({"url": url}, url)
        sys.stdout.flush()
        app.note("mem is at the address above. Press Ctrl-C to stop.")

    serve(app.workspace, port, announce, open_browser=not no_open)
