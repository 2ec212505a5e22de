"""The one place that knows the MCP SDK, in both its 1.x and 2.x forms."""

from __future__ import annotations

import logging
from typing import Any, TextIO

import anyio
import anyio.to_thread
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

import memlib
from memlib.app.tools.registry import INSTRUCTIONS, Toolbox


def _build(toolbox: Toolbox) -> Any:
    listing = {"tools": [tool.definition() for tool in toolbox.tools.values()]}

    async def list_tools(*_: Any) -> Any:
        return types.ListToolsResult.model_validate(listing)

    async def call_tool(_context: Any, params: Any) -> Any:
        meta = params.model_dump(by_alias=True).get("_meta") or {}
        result = await anyio.to_thread.run_sync(toolbox.call, params.name, params.arguments or {}, meta)
        reply = {"content": [{"type": "text", "text": result.text}], "isError": result.is_error}
        return types.CallToolResult.model_validate(reply)

    make: Any = Server
    about = {"version": memlib.__version__, "instructions": INSTRUCTIONS}
    if not hasattr(Server, "call_tool"):
        return make("mem", **about, on_list_tools=list_tools, on_call_tool=call_tool)

    server, old_types = make("mem", **about), vars(types)

    async def list_tools_1x(_request: Any) -> Any:
        return old_types["ServerResult"](await list_tools())

    async def call_tool_1x(request: Any) -> Any:
        return old_types["ServerResult"](await call_tool(server.request_context, request.params))

    server.request_handlers |= {types.ListToolsRequest: list_tools_1x, types.CallToolRequest: call_tool_1x}
    return server


def serve(toolbox: Toolbox, reader: TextIO, writer: TextIO) -> None:
    """Return when the input ends."""
    logging.basicConfig(level=logging.ERROR)
    server = _build(toolbox)

    async def run() -> None:
        async with stdio_server(anyio.wrap_file(reader), anyio.wrap_file(writer)) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    try:
        anyio.run(run)
    except* (BrokenPipeError, anyio.BrokenResourceError, anyio.ClosedResourceError):
        pass  # the host has gone
