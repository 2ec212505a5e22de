"""The screen Overview: whether mem is helping, and what needs its user."""

from __future__ import annotations

from starlette.responses import Response

from memlib.app.ui import charts
from memlib.app.ui.screens.review import round_of
from memlib.app.ui.visit import Screen, Visit, get
from memlib.memories import reads

DAYS = 28
HEALTH_CHECKS = ("hosts", "hooks", "capture", "jobs")  # the quick ones of `mem doctor`
REVIEW_SECONDS = 3  # after which it says what has been found so far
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
    current = round_of(visit, afresh=True)
    is_idle, leads = current.idle.wait(REVIEW_SECONDS), current.after(None)
    if current.error:
        raise current.error
    return visit.render(
        "overview/waiting.html",
        first=[
            (lead, each)
            for lead in leads[:FIRST_ITEMS]
            for each in reads.by_ids(visit.workspace, lead.ids[:1])
        ],
        total=len(leads),
        is_complete=is_idle and current.has_pairs,
        overrides=[each for each in visit.mem.override_list() if each.state == "requested"],
    )


SCREEN = Screen("overview", "Overview", "/", [get("/", index), get("/overview/waiting", waiting)])
