"""The screens as one application, served on loopback."""

from __future__ import annotations

import logging
import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing, suppress

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from memlib.app.server.listening import listen
from memlib.app.ui.guard import Guard, Keys
from memlib.app.ui.rendering import error_page
from memlib.app.ui.screens import code, conversations, memories, overview, review, search
from memlib.app.ui.visit import Site, Visit, post
from memlib.base.errors import MemError, NotFoundError
from memlib.memories.places import places
from memlib.store.workspace import Workspace

SCREENS = [overview.SCREEN, memories.SCREEN, review.SCREEN, conversations.SCREEN, code.SCREEN]
SHUTDOWN_SECONDS = 2


def _undo(visit: Visit) -> Response:
    token = visit.form.get("done", "")
    notice = visit.site.notices.get(token)
    if not notice or not notice.undo:
        raise NotFoundError("that has been undone already, or is too long ago", "See the memory's history.")
    notice.undo(visit.mem)
    visit.site.notices.pop(token, None)
    return visit.done("Undone", to=notice.undone_at)


def _no_page(_: Request, __: Exception) -> Response:
    return error_page(NotFoundError("there is no page at this address"))


def _wrong_method(_: Request, __: Exception) -> Response:
    return error_page(MemError("this address is for a form, and shows no page", code="method"))


def _application(site: Site) -> Starlette:
    routes = [
        *(route for screen in (*SCREENS, search.SCREEN) for route in screen.routes),
        post("/undo", _undo),
        Mount("/static", StaticFiles(packages=[("memlib.app.ui", "static")])),
    ]
    app = Starlette(routes=routes, exception_handlers={404: _no_page, 405: _wrong_method})
    app.state.site = site
    return app


def serve(workspace: Workspace, port: int, announce: Callable[[str], None], *, open_browser: bool) -> None:
    """Return when interrupted. `announce` is given the address, with its key, once it can be opened."""
    site, keys = Site(workspace, SCREENS), Keys()
    with listen("127.0.0.1", port, "Is `mem ui` running already? Choose another --port.") as listener:
        with closing(site.workspace()) as tried:
            places(tried)  # a store that cannot be read should stop the command, not each page
        port = listener.getsockname()[1]
        logging.basicConfig(level=logging.ERROR)
        config = uvicorn.Config(
            Guard(_application(site), keys, port),
            log_config=None,
            access_log=False,
            ws="none",
            lifespan="off",
            proxy_headers=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        address = f"http://127.0.0.1:{port}/?key="
        with suppress(KeyboardInterrupt):
            announce(address + keys.printed)
            if open_browser:  # some browsers do not return until they are closed
                threading.Thread(
                    target=webbrowser.open, args=[address + keys.for_browser], daemon=True
                ).start()
            uvicorn.Server(config).run([listener])
