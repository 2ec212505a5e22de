"""The official MCP client, talking to `mem-mcp` over a real pipe."""

from contextlib import asynccontextmanager, contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


def _as_sent(model):
    return model.model_dump(by_alias=True, exclude_none=True, mode="json")


class Client:
    def __init__(self, portal, session):
        self._portal, self._session = portal, session
        self.greeting = _as_sent(portal.call(session.initialize))

    def tools(self):
        return _as_sent(self._portal.call(self._session.list_tools))["tools"]

    def result(self, tool, arguments, meta=None):
        return _as_sent(self._portal.call(lambda: self._session.call_tool(tool, arguments, meta=meta)))

    def call(self, tool, *, fails=False, meta=None, **arguments):
        result = self.result(tool, arguments, meta)
        assert result["isError"] == fails, result
        assert "structuredContent" not in result
        [block] = result["content"]
        return block["text"]


@contextmanager
def connect(home, *arguments, env=None):
    server = StdioServerParameters(
        command="mem-mcp", args=list(arguments), env=home.env | (env or {}), cwd=home.repo
    )

    @asynccontextmanager
    async def session():
        with open(home.root / "mcp.log", "a") as log:
            async with stdio_client(server, log) as streams, ClientSession(*streams) as opened:
                yield opened

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(session()) as opened:
        yield Client(portal, opened)
