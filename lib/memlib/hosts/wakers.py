"""How an idle session is made to take a turn: by a waiter that its host keeps running, or from outside."""

from __future__ import annotations

from memlib.base.paths import Environment
from memlib.base.programs import start_detached
from memlib.base.record import Json
from memlib.hosts import get_host
from memlib.hosts.interface import Event

WAKE_STATUS = 2  # a waiter, `mem hook --wait`, that exits with it starts a turn with its standard error
WAIT_SECONDS = 86_400


def may_wait(event: Event, env: Environment) -> bool:
    return event.kind in ("start", "stop") and not event.subagent and get_host(event.host).allows_waiter(env)


def find_waker(host: str, env: Environment) -> Json | None:
    """What `wake` needs."""
    waker = get_host(host).find_waker(env)
    return waker | {"host": host} if waker else None


def wake(waker: Json, session: str, text: str) -> None:
    host = get_host(waker.get("host", "codex"))  # the first release had no other waker, and stored no host
    start_detached(host.wake_command(waker["program"], session, text), waker["env"])
