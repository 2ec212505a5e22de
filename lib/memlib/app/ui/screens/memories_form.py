"""Adding and editing a memory. What was typed survives a refusal, and another writer's edit."""

from __future__ import annotations

from typing import Any

from starlette.responses import Response

from memlib.app.review.model import Revised
from memlib.app.ui.rendering import status_of
from memlib.app.ui.visit import EVERYWHERE, Visit
from memlib.base.errors import ConflictError, MemError
from memlib.base.text import one_line
from memlib.memories.model import KINDS, Memory, Revision

Fields = dict[str, str]
LABELS = {
    "text": "Text",
    "kind": "Kind",
    "tags": "Tags",
    "when": "Triggers",
    "cues": "Cues",
    "about": "Anchors",
    "branch": "Branch",
    "expires": "Expires",
    "pin": "Pinned",
}


def fields_of(memory: Memory | Revision) -> Fields:
    """As the form has them."""
    return {
        "text": memory.text,
        "kind": memory.kind,
        "tags": ", ".join(memory.tags),
        "when": "\n".join(memory.when),
        "cues": "\n".join(memory.cues),
        "about": "\n".join(each if isinstance(each, str) else each.target for each in memory.about),
        "branch": memory.branch or "",
        "expires": memory.expires or "",
        "pin": "yes" if memory.pinned else "",
    }


def _sent(visit: Visit, prefix: str = "") -> Fields:
    return {name: visit.form.get(prefix + name, "").replace("\r\n", "\n") for name in LABELS}


def _arguments(fields: Fields) -> dict[str, Any]:
    lists = {name: fields[name].split("\n") for name in fields.keys() & {"when", "cues", "about", "tags"}}
    return {**fields, **lists, **({"pin": bool(fields["pin"])} if "pin" in fields else {})}


def _form(visit: Visit, fields: Fields, error: MemError | None = None, **values: object) -> Response:
    values = {"memory": None, "theirs": {}} | values
    status = status_of(error) if error else 200
    return visit.render("memories/form.html", status, fields=fields, error=error, kinds=KINDS, **values)


def blank(visit: Visit) -> Response:
    fields = dict.fromkeys(LABELS, "") | {"kind": "fact", "about": visit.query.get("about", "")}
    return _form(visit, fields, scope="user" if visit.scope == EVERYWHERE else visit.scope)


def add(visit: Visit) -> Response:
    fields, scope = _sent(visit), visit.form.get("to", "")
    try:
        given = {name: value for name, value in fields.items() if value or name == "text"}
        saved = visit.mem.add(scope=scope or "repo", **_arguments(given))
    except MemError as error:
        return _form(visit, fields, error, scope=scope)
    visit.mem.warnings.extend(
        f"it is much like {each.id}: {one_line(each.text, 200)}" for each in saved.similar
    )
    return visit.done(
        "mem had this already" if saved.existing else "Saved", to=visit.url(f"/memories/{saved.id}")
    )


def filled(visit: Visit, id: str) -> Response:
    memory = visit.mem.show(id)
    return _form(visit, fields_of(memory), memory=memory, was=fields_of(memory), revision=memory.revision)


def save(visit: Visit, id: str) -> Response:
    """Only what was changed is sent on, as new text or anchors would confirm a stale memory."""
    fields, was, revision = _sent(visit), _sent(visit, "was_"), visit.form.get("revision", "")
    memory = visit.mem.show(id)
    page = visit.url(f"/memories/{memory.id}")
    if not (mine := {name: value for name, value in fields.items() if value != was[name]}):
        return visit.done("Nothing needed changing", to=page)
    try:
        saved = visit.mem.edit(id, if_revision=revision, **_arguments(mine))
    except ConflictError:
        now = fields_of(memory := visit.mem.show(id))
        theirs = {LABELS[name]: (was[name], now[name]) for name in LABELS if was[name] != now[name]}
        error = ConflictError(
            "another writer changed this memory meanwhile, so your edit was not saved",
            "The form has your changes on top of theirs. Check it, and save again.",
        )
        return _form(
            visit, now | mine, error, memory=memory, was=now, revision=memory.revision, theirs=theirs
        )
    except MemError as error:
        return _form(visit, fields, error, memory=memory, was=was, revision=revision)
    revised = [Revised(id=saved.id, before=revision, after=saved.revision)]
    return visit.done("Saved", to=page, undo=lambda mem: mem.undo(revised))
