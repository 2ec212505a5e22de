"""One memory, with what has changed in its code, its links and its history."""

from __future__ import annotations

from typing import NamedTuple

from starlette.responses import Response

from memlib.app.ui.screens.memories_form import LABELS, fields_of
from memlib.app.ui.visit import Visit
from memlib.app.ui.withholding import shown_memory
from memlib.memories.model import LINK_KINDS, Revision

REVISIONS_ON_A_PAGE = 20


class Step(NamedTuple):
    revision: Revision
    changes: dict[str, tuple[str, str]]  # by label, before and after. Empty for a first revision


def _step(visit: Visit, revision: Revision, parent: Revision | None) -> Step:
    def described(each: Revision) -> dict[str, str]:
        place = visit.places.get(each.scope)
        fields = {LABELS[name]: value for name, value in fields_of(each).items()}
        return fields | {"State": each.state, "Scope": place.name if place else each.scope}

    before, after = described(parent or revision), described(revision)
    return Step(
        revision, {name: (before[name], after[name]) for name in after if before[name] != after[name]}
    )


def show(visit: Visit, id: str) -> Response:
    memory, history, graph = visit.mem.diff(id), visit.mem.history(id), visit.mem.graph(id, 1)
    by_id, end = {each.revision: each for each in history}, visit.page * REVISIONS_ON_A_PAGE
    shown = history[::-1][end - REVISIONS_ON_A_PAGE : end]
    return visit.render(
        "memories/memory.html",
        memory=shown_memory(visit.workspace, memory),
        steps=[_step(visit, each, by_id.get(each.parent or "")) for each in shown],
        has_more=len(history) > end,
        links=graph.links,
        linked={node.id: node for node in graph.nodes},
        link_kinds=LINK_KINDS,
    )


def link(visit: Visit, id: str) -> Response:
    to, kind, remove = visit.form.get("to", ""), visit.form.get("kind", ""), "remove" in visit.form
    visit.mem.link(id, to, kind, remove=remove)
    return visit.done(
        "Removed the link" if remove else "Linked", undo=lambda mem: mem.link(id, to, kind, remove=not remove)
    )
