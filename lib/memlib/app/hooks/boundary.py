"""Running one hook. Whatever goes wrong or takes too long, the agent goes on and the fault is recorded."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import closing
from contextvars import ContextVar
from typing import TYPE_CHECKING

from memlib.app.hooks.overseer import (
    HOOK_SECONDS,
    LAST_HOOK_SECONDS,
    RECORDING_SECONDS,
    Overseer,
    record_lateness,
)
from memlib.base import deadlines, faults, paths, pauses, watchdog
from memlib.base.errors import NotFoundError
from memlib.hosts import host_name
from memlib.hosts.events import Event, read_event
from memlib.hosts.replies import NOT_WORKING, Reply, render_reply

if TYPE_CHECKING:
    from memlib.store.workspace import Workspace

    Handler = Callable[[Workspace, Event], Reply]

_settle: ContextVar[Callable[[Reply], None]] = ContextVar("settle")


def settle(reply: Reply) -> None:
    """Make this the answer, should the time run out before there is a better one."""
    if keep := _settle.get(None):
        keep(reply)


def _take_steps(workspace: Workspace, event: Event) -> Reply:
    from memlib.app.hooks.hook import Hook
    from memlib.app.hooks.steps import answer

    return answer(Hook(workspace, event), settle)


class Delivery:
    """All that a program hands over for one event. A process's first NamedTuple would cost the gate 1.4 ms."""

    def __init__(
        self,
        host: str,
        raw: bytes,
        env: paths.Environment,
        db: str | None = None,
        features: str = "",
        overseer: Overseer | None = None,  # without one, the work is done in a thread
    ) -> None:
        self.host, self.raw, self.env, self.db = host, raw, env, db
        self.features, self.overseer = features, overseer


def answer_event(
    delivery: Delivery, handler: Handler = _take_steps, *, unchecked: Reply | None = None
) -> str:
    """What to print, within the deadline. This never raises.

    `unchecked` answers a before-tool event if the time runs out with nothing settled.
    """
    return render_reply(*reply_to(delivery, handler, unchecked=unchecked))


def reply_to(
    delivery: Delivery, handler: Handler, *, unchecked: Reply | None = None, waits: bool = False
) -> tuple[str, Event | None, Reply]:
    """A handler that `waits` has no deadline."""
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
            if waits or delivery.env.get("MEM_DEBUG"):
                reply = _handle(event, places, delivery.env, handler)
            else:
                reply = _handle_in_time(event, places, delivery, handler, unchecked)
    except Exception as error:
        if delivery.env.get("MEM_DEBUG"):
            raise
        if not pauses.is_disabled(delivery.env):
            faults.record_error(places, f"{host} {event.name if event else 'hook'}", error)
            if event and event.kind == "start":
                reply = NOT_WORKING
    return host, event, reply


def _handle_in_time(
    event: Event, places: paths.Paths, delivery: Delivery, handler: Handler, unchecked: Reply | None
) -> Reply:
    seconds = LAST_HOOK_SECONDS if event.kind == "end" else HOOK_SECONDS
    where, overseer = f"{event.host} {event.name}", delivery.overseer
    end = overseer.allow(seconds) if overseer else time.monotonic() + seconds
    settled, is_finished = _without_an_answer(event, unchecked), False

    def keep(reply: Reply, *, finished: bool = False) -> None:
        nonlocal settled, is_finished
        settled, is_finished = reply, finished
        if overseer:
            overseer.tell(render_reply(event.host, event, reply), None if finished else (where, seconds))

    def work(_: object = None) -> None:
        _settle.set(keep)
        with deadlines.until(end) as deadline:
            try:
                reply = _handle(event, places, delivery.env, handler)
            except Exception as error:
                faults.record_error(places, where, error)
                reply = NOT_WORKING if event.kind == "start" else Reply()
        shortfall = f"gave up {' and '.join(deadline.gave_up)}, to answer in time" if deadline.gave_up else ""
        if shortfall and unchecked and not reply.decision:
            reply = reply.replace(notice=f"mem gate {shortfall}")
        keep(reply, finished=True)
        if shortfall:
            faults.record(places, where, shortfall)

    if overseer:
        keep(settled)
        work()
        return settled
    watchdog.in_thread(work, seconds)
    if not is_finished:
        watchdog.in_thread(
            lambda _: record_lateness(delivery.env, delivery.db, where, seconds), RECORDING_SECONDS
        )
    return settled


def _without_an_answer(event: Event, unchecked: Reply | None) -> Reply:
    if unchecked:
        return unchecked if event.kind == "before_tool" else Reply()
    return NOT_WORKING if event.kind == "start" else Reply()


def _handle(event: Event, places: paths.Paths, env: paths.Environment, handler: Handler) -> Reply:
    from memlib.store.workspace import Workspace

    def record(message: str) -> None:
        faults.record_warning(places, f"{event.host} {event.name}", message)

    with closing(Workspace(event.cwd, places.db, env=env, on_warning=record)) as workspace:
        return handler(workspace, event)
