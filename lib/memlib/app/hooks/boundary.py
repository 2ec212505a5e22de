"""Running one hook. Whatever goes wrong, the agent goes on and the fault is recorded."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from memlib.base import faults, paths, pausing
from memlib.base.errors import explain
from memlib.hosts import host_name
from memlib.hosts.events import Event, read_event
from memlib.hosts.replies import Reply, render_reply

if TYPE_CHECKING:
    from memlib.store.workspace import Workspace

    Handler = Callable[[Workspace, Event], Reply]


def is_disabled() -> bool:
    return os.environ.get("MEM_DISABLE", "").lower() not in ("", "0", "false", "no")


def is_resting(places: paths.Paths) -> bool:
    return is_disabled() or pausing.is_paused(places)


def _take_steps(workspace: Workspace, event: Event) -> Reply:
    from memlib.app.hooks.handlers import answer
    from memlib.app.hooks.hook import Hook

    return answer(Hook(workspace, event))


def answer_event(
    host: str, raw: bytes, db: str | None = None, handler: Handler = _take_steps, features: str = ""
) -> str:
    """What to print. This never raises."""
    return render_reply(*reply_to(host, raw, db, handler, features))


def reply_to(
    host: str, raw: bytes, db: str | None, handler: Handler, features: str
) -> tuple[str, Event | None, Reply]:
    places = paths.locate(os.environ, db)
    event: Event | None = None
    reply = Reply()
    try:
        host = host_name(host)
        event = read_event(host, raw, features)
        if event.kind != "unused" and not is_resting(places):
            reply = _handle(event, places, handler)
    except Exception as raised:
        if os.environ.get("MEM_DEBUG"):
            raise
        if not is_disabled():
            error = explain(raised)
            faults.record(places, f"{host} {event.name if event else 'hook'}", str(error))
            if event and event.kind == "start":  # there is no brief to report it in
                reply = Reply(notice="mem is not working; `mem doctor` says why")
    return host, event, reply


def _handle(event: Event, places: paths.Paths, handler: Handler) -> Reply:
    from memlib.store.workspace import Workspace

    def record(message: str) -> None:
        faults.record(places, f"{event.host} {event.name}", message)

    with closing(Workspace(event.cwd, places.db, on_warning=record)) as workspace:
        return handler(workspace, event)
