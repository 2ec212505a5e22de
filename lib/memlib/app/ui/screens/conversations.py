"""The screen Conversations."""

from __future__ import annotations

from starlette.responses import Response

from memlib.app.ui.visit import Screen, Visit, get


def index(visit: Visit) -> Response:
    return visit.render("conversations/index.html")


SCREEN = Screen("conversations", "Conversations", "/conversations", [get("/conversations", index)])
