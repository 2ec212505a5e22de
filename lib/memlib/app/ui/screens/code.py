"""The screen Code."""

from __future__ import annotations

from starlette.responses import Response

from memlib.app.ui.visit import Screen, Visit, get


def index(visit: Visit) -> Response:
    return visit.render("code/index.html")


SCREEN = Screen("code", "Code", "/code", [get("/code", index)])
