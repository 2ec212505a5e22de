"""`mem serve`: the tools over MCP's streamable HTTP, and sync, behind one key."""

from __future__ import annotations

import ipaddress
import logging
from collections.abc import Callable
from contextlib import closing, suppress

import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from memlib.app.server.guard import Guard, Policy
from memlib.app.server.listening import listen
from memlib.app.server.sync import sync_routes
from memlib.app.server.tools import ServedToolbox, confined_workspace
from memlib.app.tools.sdk import build_server
from memlib.base.paths import Environment
from memlib.store.workspace import Workspace

SHUTDOWN_SECONDS = 5


class _Mcp:
    """Stateless, so that clients go on after a restart."""

    def __init__(self, db: str, env: Environment) -> None:
        server = build_server(ServedToolbox(db, env))
        self.manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.manager.handle_request(scope, receive, send)


def _application(db: str, env: Environment, policy: Policy) -> ASGIApp:
    mcp = _Mcp(db, env)
    routes = [Route("/mcp", mcp, methods=["POST"]), Mount("/sync/v1", routes=sync_routes(db, env))]
    return Guard(Starlette(routes=routes, lifespan=lambda _: mcp.manager.run()), policy)


def serve(
    workspace: Workspace, host: str, port: int, policy: Policy, announce: Callable[[str], None]
) -> None:
    """Return when interrupted. `announce` is given the address once clients can connect."""
    with listen(host, port, "Choose another --host or --port.") as listener:
        with closing(confined_workspace(workspace.db.path, workspace.env)) as served, served.db.write():
            pass  # a store that cannot be used should stop the server, not each request
        for warning in served.warnings:
            workspace.warn(warning)
        address, port = listener.getsockname()[:2]
        if not ipaddress.ip_address(address).is_loopback:
            workspace.warn(
                "other machines can connect, and nothing is encrypted. Use a private network or TLS"
            )
        logging.basicConfig(level=logging.ERROR)
        config = uvicorn.Config(
            _application(workspace.db.path, workspace.env, policy),
            log_config=None,
            access_log=False,
            ws="none",
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        announce(f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
