"""The screen Memories: the list, and what is done to many at once."""

from __future__ import annotations

from starlette.responses import Response

from memlib.app.review.bulk import require_unchanged
from memlib.app.ui.screens import memories_form, memories_page
from memlib.app.ui.visit import PAGE_SIZE, Screen, Visit, as_number, get, post
from memlib.base.errors import ConflictError, InvalidInputError
from memlib.base.text import count
from memlib.memories.browsing import MAX_COUNTED, Listing, changed_since, last_change
from memlib.memories.filters import LISTABLE_STATES
from memlib.memories.model import KINDS

_DONE = {
    "forget": "Forgot",
    "restore": "Restored",
    "revert": "Restored",
    "pin": "Pinned",
    "unpin": "Unpinned",
    "tag": "Tagged",
    "untag": "Took the tag off",
    "move": "Moved",
}
_FIELDS = {"tag": "tags", "untag": "tags", "move": "to", "revert": "revision"}  # that hold their values
_SHOWN_BEFORE_A_PURGE = 5


def _matching(visit: Visit, offset: int, limit: int) -> Listing:
    query, filters = visit.query, visit.filters.copy()
    filters["kind"], filters["tags"] = query.get("kind"), query.get("tag")
    return visit.mem.browse(
        query.get("q", ""),
        state=query.get("state") or "active",
        stale=bool(query.get("stale")),
        offset=offset,
        limit=limit,
        **filters,
    )


def index(visit: Visit) -> Response:
    as_of = last_change(visit.workspace.db)  # first, so that no change falls between it and the list
    return visit.render(
        "memories/index.html",
        listing=_matching(visit, visit.offset, PAGE_SIZE),
        as_of=as_of,
        kinds=KINDS,
        states=LISTABLE_STATES,
        most=MAX_COUNTED,
    )


def _selected(visit: Visit) -> dict[str, str]:
    """Each id, with the revision that was on the page."""
    if not visit.form.get("matching"):
        if not (ticked := visit.form.getlist("id")):
            raise InvalidInputError("no memory is selected")
        return {id: revision for id, _, revision in (each.partition(":") for each in ticked)}
    listing = _matching(visit, 0, MAX_COUNTED)
    if listing.has_more:
        raise InvalidInputError(f"at most {MAX_COUNTED:,} memories are changed at once", "Narrow the filter.")
    revisions = {memory.id: memory.revision for memory in listing.memories}
    if changed_since(visit.workspace.db, as_number(visit.form["matching"], "matching")) & revisions.keys():
        raise ConflictError(
            "a memory that matches was saved or changed meanwhile, so nothing was done",
            "Look at the list again, then repeat the change.",
        )
    return revisions


def change(visit: Visit) -> Response:
    selected, action = _selected(visit), visit.form.get("action", "")
    if action == "share":
        return _share(visit, selected)
    if action == "purge":
        shown = [visit.mem.show(each) for each in list(selected)[:_SHOWN_BEFORE_A_PURGE]]
        return visit.render("memories/purge.html", selected=selected, shown=shown)
    revised = visit.mem.change_all(selected, action, visit.form.get(_FIELDS.get(action, ""), ""))
    if not revised:
        return visit.done("Nothing needed changing")
    said = f"{_DONE.get(action, 'Changed')} {count(len(revised), 'memory', 'memories')}"
    return visit.done(said, undo=lambda mem: mem.undo(revised))


def _share(visit: Visit, selected: dict[str, str]) -> Response:
    shared = visit.mem.share(*require_unchanged(visit.workspace, selected))
    visit.mem.warnings.extend(shared.problems)
    if not shared.written:
        return visit.done("No file needed writing")
    said = f"Wrote {count(len(shared.written), 'file')} to .mem/memories, for you to commit"
    return visit.done(said, undo=lambda mem: mem.unshare(shared))


def purge(visit: Visit) -> Response:
    purged = visit.mem.purge(*require_unchanged(visit.workspace, _selected(visit)))
    if backups := {path for each in purged for path in each.backups}:
        visit.mem.warnings.append(f"the text is still in these backups: {', '.join(sorted(backups))}")
    return visit.done(f"Purged {count(len(purged), 'memory', 'memories')}", to=visit.url("/memories"))


SCREEN = Screen(
    "memories",
    "Memories",
    "/memories",
    [
        get("/memories", index),
        post("/memories/change", change),
        post("/memories/purge", purge),
        get("/memories/new", memories_form.blank),
        post("/memories/new", memories_form.add),
        get("/memories/{id}", memories_page.show),
        get("/memories/{id}/edit", memories_form.filled),
        post("/memories/{id}/edit", memories_form.save),
        post("/memories/{id}/link", memories_page.link),
    ],
)
