"""The screen Overview."""

from __future__ import annotations

from starlette.responses import Response

from memlib.app.ui.visit import Screen, Visit, get


def index(visit: Visit) -> Response:
    return visit.render("overview/index.html")


SCREEN = Screen("overview", "Overview", "/", [get("/", index)])
