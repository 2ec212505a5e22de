"""The screen Code. Every name is looked up in the index, so no file is read that the index would skip."""

from __future__ import annotations

from starlette.responses import Response

from memlib.app.ui import impact_picture
from memlib.app.ui.visit import EVERYWHERE, Screen, Visit, get
from memlib.base.errors import InvalidInputError, MemError, NotFoundError
from memlib.memories.scopes import current_repository


def _has_code(visit: Visit) -> bool:
    """The folder in which a repository was last seen may since have become something else."""
    if visit.scope in (visit.home_scope, EVERYWHERE):
        return bool(visit.workspace.checkout)
    return current_repository(visit.workspace) == visit.scope


def index(visit: Visit) -> Response:
    if not _has_code(visit):
        return visit.render("code/nowhere.html")
    if not (name := visit.query.get("at")):
        return _places(visit, visit.query.get("q", ""))
    try:
        found = visit.mem.symbol(name)
    except (NotFoundError, InvalidInputError) as error:
        return _places(visit, name, error)
    impact = visit.mem.impact(found.symbol, direction=visit.query.get("direction", "up"))
    return visit.render(
        "code/place.html",
        found=found,
        impact=impact,
        picture=impact_picture.draw(impact),
        sizes=impact_picture,
    )


def _places(visit: Visit, text: str, error: MemError | None = None) -> Response:
    return visit.render("code/index.html", text=text, places=visit.mem.code_places(text), error=error)


def story(visit: Visit) -> Response:
    if not _has_code(visit):
        raise NotFoundError("there is no checkout of that repository here")
    return visit.render("code/story.html", why=visit.mem.story(visit.query.get("at", "")))


SCREEN = Screen("code", "Code", "/code", [get("/code", index), get("/code/story", story)])
