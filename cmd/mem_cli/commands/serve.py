from __future__ import annotations

import sys

import click

from mem_console.app import App
from mem_console.options import command


@command()
@click.option(
    "--host", default="127.0.0.1", metavar="ADDRESS", help="Listen here. Default: this machine only."
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=7411, help="Default: 7411; 0 takes a free one."
)
@click.option("--key-file", metavar="FILE", help="Read the key from this file, not from MEM_API_KEY.")
@click.option(
    "--allow-origin", multiple=True, metavar="ORIGIN", help="Accept requests with this Origin header."
)
@click.option(
    "--max-body", type=click.IntRange(2), default=16, metavar="MB", help="The largest request. Default: 16."
)
def serve(
    app: App, host: str, port: int, key_file: str | None, allow_origin: tuple[str, ...], max_body: int
) -> None:
    """Offer this store to other machines, over MCP and for sync.

    Every client must send the key, which lets it read and change all that is stored.
    """
    from memlib.exchange.remote.key import read_key

    key = read_key(app.workspace, key_file and app.path(key_file))
    from memlib.app.server import http
    from memlib.app.server.guard import Policy

    def announce(url: str) -> None:
        app.emit({"url": url, "mcp": f"{url}/mcp"}, f"Serving at {url}. MCP clients connect to {url}/mcp.")
        sys.stdout.flush()

    policy = Policy(key=key, origins=list(allow_origin), max_body=max_body * 1_000_000)
    http.serve(app.workspace, host, port, policy, announce)
