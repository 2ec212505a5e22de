"""One request, as a screen sees it: its fields, the library opened where the switch points, and ways to answer."""

from __future__ import annotations

import os
import secrets
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import cached_property
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from memlib.app.api.mem import Mem
from memlib.app.ui import rendering
from memlib.app.ui.rounds import Round
from memlib.base import faults
from memlib.base.errors import InvalidInputError, MemError, NotFoundError, explain
from memlib.memories.filters import FilterOptions
from memlib.memories.places import Place, places
from memlib.memories.scopes import current_repository
from memlib.store.workspace import Workspace

EVERYWHERE = "all"
PAGE_SIZE = 50
PATIENCE_SECONDS = 3  # for another process's lock: a person is waiting
_KEPT_NOTICES = 100


def as_number(given: str, name: str) -> int:
    if not (given.isdecimal() and len(given) < 18 and int(given) > 0):
        raise InvalidInputError(f"`{name}` must be a number from 1 up")
    return int(given)


class Notice(NamedTuple):
    """What a change did, shown on the next page."""

    text: str
    undo: Callable[[Mem], object] | None
    warnings: Sequence[str]
    undone_at: str | None  # the page to show after `undo`, if not the one that it was pressed on


class Screen(NamedTuple):
    name: str
    title: str
    path: str
    routes: list[Route]


class Site:
    """What lasts for a run."""

    def __init__(self, origin: Workspace, screens: Sequence[Screen]) -> None:
        self.origin, self.screens = origin, screens
        self._root = origin.checkout.root if origin.checkout else origin.cwd  # paths on a page start there
        self.notices: dict[str, Notice] = {}
        self.rounds: dict[str, Round] = {}  # by scope

    def workspace(self, folder: str | None = None) -> Workspace:
        """A new one, for a thread of its own."""
        origin = self.origin
        workspace = Workspace(folder or self._root, origin.paths.db, env=origin.env)
        workspace.author, workspace.host, workspace.session = origin.author, origin.host, origin.session
        workspace.db.patience = PATIENCE_SECONDS
        return workspace


class Visit:
    def __init__(self, request: Request, form: QueryParams, screen: str, cleanup: ExitStack) -> None:
        self.site: Site = request.app.state.site
        self.request, self.form, self.query, self.screen = request, form, request.query_params, screen
        self.workspace = cleanup.enter_context(closing(self.site.workspace()))
        self.places = places(self.workspace)
        here = current_repository(self.workspace)
        # Empty in a repository of which mem knows nothing yet.
        self.home_scope = here or ("" if self.workspace.checkout else EVERYWHERE)
        self.scope = self.query.get("scope") or self.home_scope
        self.filters: FilterOptions = {}  # for `list`, `ask` and the like. A repository shows what its agent sees
        if self.scope == EVERYWHERE:
            self.filters = {"all_scopes": True}
        elif self.scope != self.home_scope:
            if not (place := self.places.get(self.scope)):
                raise NotFoundError(
                    "there is no such repository or space", "It may have been merged into another."
                )
            if place.path and os.path.isdir(place.path):
                self.workspace = cleanup.enter_context(closing(self.site.workspace(place.path)))
            else:
                self.filters = {"scope": self.scope}
        self.mem = Mem(self.workspace)

    @property
    def place(self) -> Place | None:
        return self.places.get(self.scope)

    @cached_property
    def page(self) -> int:
        return self.number("page", 1)

    @property
    def offset(self) -> int:
        return (self.page - 1) * PAGE_SIZE

    @property
    def notice(self) -> Notice | None:
        return self.site.notices.get(self.query.get("done", ""))

    def number(self, name: str, default: int) -> int:
        return as_number(self.query.get(name) or str(default), name)

    def url(self, path: str, /, **fields: object) -> str:
        """An address that keeps the switch as it is. Empty fields are left out."""
        given = {"scope": self.query.get("scope")} | fields
        query = urlencode({name: value for name, value in given.items() if value}, doseq=True)
        return f"{path}?{query}" if query else path

    def here(self, **changes: object) -> str:
        """This page's address, with some fields changed."""
        return self.url(self.request.url.path, **dict(self.query) | {"done": None} | changes)

    def render(self, template: str, status: int = 200, /, **values: object) -> Response:
        return rendering.page(template, status, visit=self, url=self.url, **values)

    def done(
        self,
        text: str,
        *,
        to: str | None = None,
        undo: Callable[[Mem], object] | None = None,
        undone_at: str | None = None,
    ) -> Response:
        """Answer a change: go `to` a page, or to the form's `back`, and say there what was done."""
        notices, token = self.site.notices, secrets.token_hex(6)
        notices[token] = Notice(text, undo, list(self.mem.warnings), undone_at)
        for old in list(notices)[:-_KEPT_NOTICES]:
            notices.pop(old, None)
        address = urlsplit(to or self.form.get("back") or self.url("/"))
        query = urlencode(
            [*(each for each in parse_qsl(address.query) if each[0] != "done"), ("done", token)]
        )
        path = "/" + address.path.lstrip("/\\")  # never another site
        return RedirectResponse(address._replace(scheme="", netloc="", path=path, query=query).geturl(), 303)


View = Callable[..., Response]  # of a `Visit`, and the parts of its path by name


def _route(method: str, path: str, view: View) -> Route:
    screen = view.__module__.rpartition(".")[2].partition("_")[0]  # `memories_form` is part of `memories`

    def answer(request: Request, form: QueryParams) -> Response:
        try:
            with ExitStack() as cleanup:
                visit = Visit(request, form, screen, cleanup)
                return view(visit, **request.path_params)
        except Exception as error:
            if not isinstance(error, MemError):
                faults.record_error(request.app.state.site.origin.paths, "ui", error)
            return rendering.error_page(explain(error))

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(answer, request, QueryParams(await request.body()))

    return Route(path, endpoint, methods=[method])


def get(path: str, view: View) -> Route:
    """A page. It must change nothing."""
    return _route("GET", path, view)


def post(path: str, view: View) -> Route:
    return _route("POST", path, view)
