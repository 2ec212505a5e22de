"""The screen Review."""

from __future__ import annotations

from starlette.responses import Response

from memlib.app.ui.visit import Screen, Visit, get


def index(visit: Visit) -> Response:
    return visit.render("review/index.html")


SCREEN = Screen("review", "Review", "/review", [get("/review", index)])
