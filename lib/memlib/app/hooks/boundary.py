"""Running one hook. Whatever goes wrong or takes too long, the agent goes on and the fault is recorded."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import closing, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, NamedTuple

from memlib.base import deadlines, faults, paths, pauses, watchdog
from memlib.base.errors import NotFoundError
from memlib.base.record import Json
from memlib.hosts import host_name
from memlib.hosts.events import Event, read_event
from memlib.hosts.replies import NOT_WORKING, Reply, render_reply

if TYPE_CHECKING:
    from memlib.store.workspace import Workspace

    Handler = Callable[[Workspace, Event], Reply]

HOOK_SECONDS = 6.0  # hosts are told to wait 10
LAST_HOOK_SECONDS = 2.0  # and 3 at a session's end
_RECORDING_SECONDS = 0.7
_report: ContextVar[Callable[[Json], None]] = ContextVar("report")


def settle(reply: Reply) -> None:
    """Make this the answer, should the time run out before there is a better one."""
    if report := _report.get(None):
        report({"reply": _fields(reply), "finished": False})


def _fields(reply: Reply) -> Json:
    return {name: getattr(reply, name) for name in Reply._fields}


def _take_steps(workspace: Workspace, event: Event) -> Reply:
    from memlib.app.hooks.hook import Hook
    from memlib.app.hooks.steps import answer

    return answer(Hook(workspace, event), settle)


class Delivery(NamedTuple):
    """All that a program hands over for one event."""

    host: str
    raw: bytes
    env: paths.Environment
    db: str | None = None
    features: str = ""
    may_fork: bool = False  # the process has one thread, and has opened no database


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
    end, where = time.monotonic() + seconds, f"{event.host} {event.name}"
    watched = watchdog.in_child if delivery.may_fork else watchdog.in_thread

    def work(report: Callable[[Json], None]) -> None:
        _report.set(report)
        with deadlines.until(end) as deadline:
            try:
                reply = _handle(event, places, delivery.env, handler)
            except Exception as error:
                faults.record_error(places, where, error)
                reply = NOT_WORKING if event.kind == "start" else Reply()
        shortfall = f"gave up {' and '.join(deadline.gave_up)}, to answer in time" if deadline.gave_up else ""
        if shortfall and unchecked and not reply.decision:
            reply = reply.replace(notice=f"mem gate {shortfall}")
        report({"reply": _fields(reply), "finished": True})
        if shortfall:
            faults.record(places, where, shortfall)

    def record_lateness(_: object) -> None:
        from memlib.store.workspace import Workspace

        faults.record(places, where, f"did not finish in {seconds:g} seconds, and answered with what it had")
        # The worker has time for what was queued, and for a migration that no hook could finish.
        with suppress(Exception), closing(Workspace("/", places.db, env=delivery.env)) as workspace:
            from memlib.store.jobs import worker_lock_path

            workspace.start_unless_running("mem", "worker", worker_lock_path(workspace.db))

    last = watched(work, seconds)
    if not last or not last["finished"]:
        watched(record_lateness, _RECORDING_SECONDS)
    if last:
        return Reply(**last["reply"])
    if unchecked:
        return unchecked if event.kind == "before_tool" else Reply()
    return NOT_WORKING if event.kind == "start" else Reply()


def _handle(event: Event, places: paths.Paths, env: paths.Environment, handler: Handler) -> Reply:
    from memlib.store.workspace import Workspace

    def record(message: str) -> None:
        faults.record_warning(places, f"{event.host} {event.name}", message)

    with closing(Workspace(event.cwd, places.db, env=env, on_warning=record)) as workspace:
        return handler(workspace, event)
