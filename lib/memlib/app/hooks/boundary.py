"""Running one hook. Whatever goes wrong, the agent goes on and the fault is recorded."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from memlib.base import faults, paths, pauses
from memlib.base.errors import NotFoundError
from memlib.hosts import host_name
from memlib.hosts.events import Event, read_event
from memlib.hosts.replies import NOT_WORKING, Reply, render_reply

if TYPE_CHECKING:
    from memlib.store.workspace import Workspace

    Handler = Callable[[Workspace, Event], Reply]


def _take_steps(workspace: Workspace, event: Event) -> Reply:
    from memlib.app.hooks.hook import Hook
    from memlib.app.hooks.steps import answer

    return answer(Hook(workspace, event))


class Delivery(NamedTuple):
    """All that a program hands over for one event."""

    host: str
    raw: bytes
    env: paths.Environment
    db: str | None = None
    features: str = ""


def answer_event(delivery: Delivery, handler: Handler = _take_steps) -> str:
    """What to print. This never raises."""
    return render_reply(*reply_to(delivery, handler))


def reply_to(delivery: Delivery, handler: Handler) -> tuple[str, Event | None, Reply]:
    host = delivery.host
    try:
        places = paths.locate(delivery.env, delivery.db)
    except NotFoundError:  # no home folder, so not even a place for the fault log
        return host, None, Reply()
    event: Event | None = None
    reply = Reply()
    try:
        host = host_name(host)
        event = read_event(host, delivery.raw, delivery.features)
        if event.kind != "unused" and not pauses.is_resting(places, delivery.env):
            reply = _handle(event, places, delivery.env, handler)
    except Exception as error:
        if delivery.env.get("MEM_DEBUG"):
            raise
        if not pauses.is_disabled(delivery.env):
            faults.record_error(places, f"{host} {event.name if event else 'hook'}", error)
            if event and event.kind == "start":
                reply = NOT_WORKING
    return host, event, reply


def _handle(event: Event, places: paths.Paths, env: paths.Environment, handler: Handler) -> Reply:
    from memlib.store.workspace import Workspace

    def record(message: str) -> None:
        faults.record_warning(places, f"{event.host} {event.name}", message)

    with closing(Workspace(event.cwd, places.db, env=env, on_warning=record)) as workspace:
        return handler(workspace, event)
