"""The search box's page: memories, conversations, code, commits, facts and handoffs."""

from __future__ import annotations

from starlette.responses import Response

from memlib.app.ui.visit import Screen, Visit, get
from memlib.recall.sources import SOURCE_NAMES

HITS_ON_A_PAGE = 20


def index(visit: Visit) -> Response:
    query, end, hits = visit.query.get("q", "").strip(), visit.page * HITS_ON_A_PAGE, []
    if query:  # `ask` would note it in the log
        [hits] = visit.mem.ask_each([query], sources=visit.query.get("in"), limit=end + 1, **visit.filters)
    return visit.render(
        "search/index.html",
        query=query,
        hits=hits[end - HITS_ON_A_PAGE : end],
        has_more=len(hits) > end,
        sources=SOURCE_NAMES,
    )


SCREEN = Screen("search", "Search", "/search", [get("/search", index)])
