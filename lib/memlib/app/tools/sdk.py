"""A toolbox as a server of the MCP SDK, in both its 1.x and 2.x forms."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import anyio.lowlevel
import anyio.to_thread
from mcp import types
from mcp.server.lowlevel import Server
from mcp.shared import exceptions

from memlib.app.tools.registry import INSTRUCTIONS, Result, Toolbox
from memlib.base.errors import InvalidInputError, MemError, NotFoundError
from memlib.base.record import Json
from memlib.base.text import printable
from memlib.base.version import __version__
from memlib.hosts import tool_hooks

if TYPE_CHECKING:
    from memlib.app.hooks.warm import WarmHooks
    from memlib.app.tools.texts import Texts

Answer = Callable[[Json], Json]  # from a request's parameters to its result, both as they are sent
_IS_1X = hasattr(Server, "call_tool")
_THREADS = 40
_CLIENT = "client"  # its name, added to the parameters of a call of the hooks' tool
_INVALID_PARAMS, _INTERNAL_ERROR = -32602, -32603


def _tool_answers(toolbox: Toolbox, hooks: WarmHooks | None) -> dict[str, Answer]:
    listing = {"tools": [tool.definition() for tool in toolbox.tools.values()]}

    def call_tool(params: Json) -> Json:
        name, arguments, meta = params["name"], params.get("arguments") or {}, params.get("_meta") or {}
        if hooks and name == tool_hooks.TOOL and tool_hooks.is_from_a_hook(params[_CLIENT], meta, arguments):
            host, features = str(arguments.get("host", "")), str(arguments.get("with", ""))
            result = Result(hooks.answer(host, tool_hooks.event_in(arguments), features), False)
        else:
            result = toolbox.call(name, arguments, meta)
        return {"content": [{"type": "text", "text": result.text}], "isError": result.is_error}

    return {"list_tools": lambda _: listing, "call_tool": call_tool}


def _text_answers(texts: Texts) -> dict[str, Answer]:
    return {
        "list_prompts": lambda _: {"prompts": texts.prompts()},
        "get_prompt": lambda params: texts.prompt(params["name"], params.get("arguments") or {}),
        "list_resources": lambda _: {"resources": texts.resources()},
        "list_resource_templates": lambda _: {"resourceTemplates": []},
        "read_resource": lambda params: texts.resource(str(params["uri"]), params.get("_meta") or {}),
    }


def _protocol_error(error: MemError) -> Any:
    code = _INVALID_PARAMS if isinstance(error, (InvalidInputError, NotFoundError)) else _INTERNAL_ERROR
    fields: Json = {"code": code, "message": printable(str(error))}
    if _IS_1X:
        return vars(exceptions)["McpError"](types.ErrorData(**fields))
    return vars(exceptions)["MCPError"](**fields)


def _type(method: str, role: str) -> Any:
    """The SDK names a method's types after it: `get_prompt` has GetPromptRequest and GetPromptResult."""
    return getattr(types, method.title().replace("_", "") + role)


def _client_name(context: Any) -> str:
    hello = context.session.client_params
    return str(hello.model_dump(by_alias=True)["clientInfo"]["name"]) if hello else ""


def _handler(method: str, answer: Answer) -> Any:
    own_threads = anyio.CapacityLimiter(_THREADS)  # slow calls leave the usual ones to hooks and the streams

    async def handle(context: Any, params: Any) -> Any:
        given = params.model_dump(by_alias=True) if params else {}
        limiter = None if given.get("name") == tool_hooks.TOOL else own_threads
        if limiter is None:
            given[_CLIENT] = _client_name(context)
        try:
            reply = await anyio.to_thread.run_sync(answer, given, limiter=limiter)
        except MemError as error:
            raise _protocol_error(error) from None
        finally:
            # 1.x has already answered a call that was cancelled meanwhile, and a second answer would end it.
            await anyio.lowlevel.checkpoint_if_cancelled()
        return _type(method, "Result").model_validate(reply)

    async def handle_1x(request: Any) -> Any:
        context = vars(sys.modules[Server.__module__])["request_ctx"].get(None)
        return vars(types)["ServerResult"](await handle(context, request and request.params))

    return handle_1x if _IS_1X else handle


def build_server(toolbox: Toolbox, texts: Texts | None = None, hooks: WarmHooks | None = None) -> Any:
    answers = _tool_answers(toolbox, hooks) | (_text_answers(texts) if texts else {})
    handlers = {method: _handler(method, answer) for method, answer in answers.items()}
    make: Any = Server
    about = {"version": __version__, "instructions": INSTRUCTIONS}
    if not _IS_1X:
        return make("mem", **about, **{f"on_{method}": handler for method, handler in handlers.items()})
    server = make("mem", **about)
    server.request_handlers |= {_type(method, "Request"): handler for method, handler in handlers.items()}
    return server
