"""The screen Search."""

from __future__ import annotations

from starlette.responses import Response

from memlib.app.ui.visit import Screen, Visit, get


def index(visit: Visit) -> Response:
    return visit.render("search/index.html")


SCREEN = Screen("search", "Search", "/search", [get("/search", index)])
