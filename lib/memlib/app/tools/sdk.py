"""A toolbox as a server of the MCP SDK, in both its 1.x and 2.x forms."""

from __future__ import annotations

from typing import Any

import anyio.to_thread
from mcp import types
from mcp.server.lowlevel import Server

from memlib.app.tools.registry import INSTRUCTIONS, Toolbox
from memlib.base.version import __version__


def build_server(toolbox: Toolbox) -> Any:
    listing = {"tools": [tool.definition() for tool in toolbox.tools.values()]}

    async def list_tools(*_: Any) -> Any:
        return types.ListToolsResult.model_validate(listing)

    async def call_tool(_context: Any, params: Any) -> Any:
        meta = params.model_dump(by_alias=True).get("_meta") or {}
        result = await anyio.to_thread.run_sync(toolbox.call, params.name, params.arguments or {}, meta)
        reply = {"content": [{"type": "text", "text": result.text}], "isError": result.is_error}
        return types.CallToolResult.model_validate(reply)

    make: Any = Server
    about = {"version": __version__, "instructions": INSTRUCTIONS}
    if not hasattr(Server, "call_tool"):
        return make("mem", **about, on_list_tools=list_tools, on_call_tool=call_tool)

    server, old_types = make("mem", **about), vars(types)

    async def list_tools_1x(_request: Any) -> Any:
        return old_types["ServerResult"](await list_tools())

    async def call_tool_1x(request: Any) -> Any:
        return old_types["ServerResult"](await call_tool(server.request_context, request.params))

    server.request_handlers |= {types.ListToolsRequest: list_tools_1x, types.CallToolRequest: call_tool_1x}
    return server
