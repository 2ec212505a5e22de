"""The MCP SDK's transport over standard input and output."""

from __future__ import annotations

import logging
from typing import TextIO

import anyio
from mcp.server.stdio import stdio_server

from memlib.app.hooks.warm import WarmHooks
from memlib.app.tools.registry import Toolbox
from memlib.app.tools.sdk import build_server
from memlib.app.tools.texts import Texts


def serve(toolbox: Toolbox, texts: Texts | None, hooks: WarmHooks, reader: TextIO, writer: TextIO) -> None:
    """Return when the input ends."""
    logging.basicConfig(level=logging.ERROR)
    server = build_server(toolbox, texts, hooks)

    async def run() -> None:
        async with stdio_server(anyio.wrap_file(reader), anyio.wrap_file(writer)) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    try:
        anyio.run(run)
    except* (BrokenPipeError, anyio.BrokenResourceError, anyio.ClosedResourceError):
        pass  # the host has gone
