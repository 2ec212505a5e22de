"""The screen Review: the queue of `mem review`, an item at a time."""

from __future__ import annotations

from functools import partial

from starlette.responses import RedirectResponse, Response

from memlib.app.api.mem import Mem
from memlib.app.review.items import Lead
from memlib.app.review.keys import by_key
from memlib.app.review.model import ReviewItem
from memlib.app.ui.rendering import status_of
from memlib.app.ui.rounds import Round
from memlib.app.ui.visit import Screen, Visit, get, post
from memlib.app.ui.withholding import shown_item
from memlib.base.errors import MemError
from memlib.memories import reads

WAIT_SECONDS = 0.05  # for the search, before the page says that it goes on
SHOWN_AHEAD = 5


def round_of(visit: Visit, *, afresh: bool = False) -> Round:
    current = visit.site.rounds.get(visit.scope)
    if not current or (afresh and current.idle.is_set()):
        current = Round(partial(visit.site.workspace, visit.workspace.cwd), visit.filters)
        visit.site.rounds[visit.scope] = current
        current.idle.wait(WAIT_SECONDS)
    return current


def index(visit: Visit) -> Response:
    """It starts a round, or with `after` goes on with one."""
    after = visit.query.get("after")
    current = round_of(visit, afresh=after is None)
    was_idle = current.idle.is_set()  # first, so that no last find is missed
    if waiting := current.after(Lead.of(after) if after else None):
        return RedirectResponse(visit.url(f"/review/{waiting[0].id}", done=visit.query.get("done")), 303)
    if current.error:
        raise current.error
    is_finished = was_idle and current.has_pairs
    if was_idle and not is_finished:
        current.find_pairs()
    visit.mem.warnings.extend(current.warnings)
    return visit.render("review/index.html", round=current, is_finished=is_finished, after=after or "")


def show(visit: Visit, id: str) -> Response:
    lead, item = Lead.of(id), visit.mem.review_item(id)
    if not item and visit.query.get("done"):  # the step before has settled this one too
        round_of(visit).settled.add(lead)
        return RedirectResponse(visit.url("/review", after=lead.id, done=visit.query["done"]), 303)
    return _page(visit, lead, item)


def _page(visit: Visit, lead: Lead, item: ReviewItem | None, error: MemError | None = None) -> Response:
    current, item = round_of(visit), item and shown_item(visit.workspace, item)
    (current.settled.discard if item else current.settled.add)(lead)
    waiting = current.after(lead)
    ahead = [(each, reads.by_ids(visit.workspace, each.ids[:1])) for each in waiting[:SHOWN_AHEAD]]
    return visit.render(
        "review/item.html",
        status_of(error) if error else 200,
        lead=lead,
        item=item,
        keys=by_key(item) if item else {},
        error=error,
        round=current,
        waiting=len(waiting),
        ahead=[(each, found[0]) for each, found in ahead if found],
    )


def settle(visit: Visit, id: str) -> Response:
    lead = Lead.of(id)
    try:
        settled = visit.mem.settle(id, visit.form.get("action", ""), visit.form.get("value"))
    except MemError as error:
        return _page(visit, lead, visit.mem.review_item(id), error)
    current = round_of(visit)
    current.settled.add(lead)

    def undo(mem: Mem) -> None:
        mem.unsettle(settled)
        current.settled -= {each for each in current.leads if set(each.ids) & set(lead.ids)}

    return visit.done(
        settled.summary,
        to=visit.url("/review", after=lead.id),
        undo=undo,
        undone_at=visit.url(f"/review/{lead.id}"),
    )


SCREEN = Screen(
    "review",
    "Review",
    "/review",
    [get("/review", index), get("/review/{id}", show), post("/review/{id}", settle)],
)
