"""The screen Conversations: transcripts with what mem injected, and what a prompt would be given."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote

from starlette.responses import Response

from memlib.app.sessions.injections import MEMORY, Injection
from memlib.app.ui.visit import PAGE_SIZE, Screen, Visit, get, post
from memlib.app.ui.withholding import SKIPPED, shown_memory
from memlib.base.coerce import as_count
from memlib.base.text import count
from memlib.hosts.touched import PATH_KEYS
from memlib.sessions.model import Session, Turn

TURNS = 80


class Call(NamedTuple):
    """A tool's input, as a person reads it."""

    gist: str
    fields: dict[str, str]


def _call(turn: Turn, session: Session) -> Call:
    gist, fields = turn.text, {"": turn.text}
    with suppress(ValueError, RecursionError):  # a command, or JSON that was cut short
        if isinstance(given := json.loads(turn.text), dict):
            fields = {
                name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
                for name, value in given.items()
            }
            gist = next((fields[name] for name in ("pattern", *PATH_KEYS, *fields) if name in fields), "")
    return Call(gist.replace(f"{session.worktree}/", "") if session.worktree else gist, fields)


def address_of(session: str) -> str:
    return f"/conversations/{quote(session, safe='')}"


def _shown(visit: Visit, injection: Injection) -> Injection:
    """A stale memory's verdict and correction quote its file, which the index may skip."""
    items = []
    for item in injection.items:
        if item.kind == MEMORY and "stale: " in item.labels:
            memory = visit.mem.diff(item.id)
            if shown_memory(visit.workspace, memory) != memory:
                item = item.replace(text=memory.text, labels=f"stale. {SKIPPED}")
        items.append(item)
    return injection if items == injection.items else injection.replace(items=items, text="")


def index(visit: Visit) -> Response:
    prompt, forgotten = visit.query.get("prompt", ""), bool(visit.query.get("forgotten"))
    sessions = visit.mem.session_list(
        forgotten=forgotten, limit=PAGE_SIZE + 1, offset=visit.offset, **visit.filters
    )
    return visit.render(
        "conversations/index.html",
        sessions=sessions[:PAGE_SIZE],
        has_more=len(sessions) > PAGE_SIZE,
        forgotten=forgotten,
        address_of=address_of,
        prompt=prompt,
        given=[_shown(visit, each) for each in visit.mem.preview(prompt)] if prompt.strip() else None,
        covered=visit.mem.context().scopes,
    )


def transcript(visit: Visit, session: str) -> Response:
    if turn := visit.query.get("turn"):
        page = visit.mem.session_around(turn, limit=TURNS)
    else:
        page = visit.mem.session_page(session, start=visit.query.get("start", ""), limit=TURNS)
    return visit.render(
        "conversations/transcript.html",
        page=page,
        calls={each.id: _call(each, page.session) for each in page.turns if each.role == "tool"},
        address_of=address_of,
    )


def around(visit: Visit) -> Response:
    """For a link that knows only the turn."""
    return transcript(visit, "")


def irrelevant(visit: Visit) -> Response:
    injection, _, name = visit.form.get("item", "").partition(":")
    number, is_undo = as_count(injection, "injection"), bool(visit.form.get("undo"))
    visit.mem.irrelevant(number, name, undo=is_undo)
    if is_undo:
        return visit.done("It may be given again")
    return visit.done(
        "It will not be given in a case like this", undo=lambda mem: mem.irrelevant(number, name, undo=True)
    )


def forget(visit: Visit) -> Response:
    session = visit.mem.session_forget(visit.form.get("session", "")).id
    return visit.done("Forgot the conversation", undo=lambda mem: mem.session_restore(session))


def restore(visit: Visit) -> Response:
    visit.mem.session_restore(visit.form.get("session", ""))
    return visit.done("Restored the conversation")


def purge(visit: Visit) -> Response:
    visit.mem.session_forget(visit.form.get("session", ""), purge=True)
    return visit.done("Erased the conversation", to=visit.url("/conversations"))


def redact(visit: Visit) -> Response:
    done = visit.mem.redact(visit.form.get("secret", ""))
    if not (done.places or done.backups):
        return visit.done("That text was found nowhere. It will be kept out from now on")
    return visit.done(
        f"Removed it from {count(done.places, 'place')} and {count(len(done.backups), 'backup')}"
    )


SCREEN = Screen(
    "conversations",
    "Conversations",
    "/conversations",
    [
        get("/conversations", index),
        get("/conversations/{session:path}", transcript),
        get("/turn", around),
        *(
            post(f"/conversation/{view.__name__}", view)
            for view in (irrelevant, forget, restore, purge, redact)
        ),
    ],
)
