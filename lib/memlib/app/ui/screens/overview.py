"""The screen Overview: whether mem is helping, and what needs its user."""

from __future__ import annotations

import time
from itertools import islice

from starlette.responses import Response

from memlib.app.ui import charts
from memlib.app.ui.visit import Screen, Visit, get

DAYS = 28
HEALTH_CHECKS = ("hosts", "hooks", "capture", "jobs")  # the quick ones of `mem doctor`
REVIEW_SECONDS = 1  # after which no further step of the search is begun
FIRST_ITEMS = 3


def index(visit: Visit) -> Response:
    mem, scope, everywhere = visit.mem, visit.filters.get("scope"), visit.filters.get("all_scopes", False)
    usage = mem.usage(days=visit.number("days", DAYS), scope=scope, all_scopes=everywhere)
    health = mem.doctor(*HEALTH_CHECKS)
    if not (usage.times or mem.session_list(limit=1, **visit.filters) or mem.list(limit=1, **visit.filters)):
        return visit.render("overview/first_steps.html", health=health)
    return visit.render(
        "overview/index.html",
        usage=usage,
        times=charts.stacked({each.day: each.times for each in usage.days}),
        tokens=charts.stacked({each.day: each.tokens for each in usage.days}),
        pitfalls=mem.pitfalls(learn=False, scope=scope, all_scopes=everywhere),
        health=health,
    )


def waiting(visit: Visit) -> Response:
    queue = visit.mem.review(
        scope=visit.filters.get("scope"), all_scopes=visit.filters.get("all_scopes", False), hurried=True
    )
    first = list(islice(queue, FIRST_ITEMS))
    deadline = time.monotonic() + REVIEW_SECONDS
    while time.monotonic() < deadline and not queue.is_complete:
        queue.look_further()
    return visit.render(
        "overview/waiting.html",
        first=first,
        total=len(first) + queue.waiting,
        is_complete=queue.is_complete,
        overrides=[each for each in visit.mem.override_list() if each.state == "requested"],
    )


SCREEN = Screen("overview", "Overview", "/", [get("/", index), get("/overview/waiting", waiting)])
