"""The screen Memories."""

from __future__ import annotations

from starlette.responses import Response

from memlib.app.ui.visit import Screen, Visit, get


def index(visit: Visit) -> Response:
    return visit.render("memories/index.html")


SCREEN = Screen("memories", "Memories", "/memories", [get("/memories", index)])
