"""`mem hook --wait`, which a host keeps running beside an idle session."""

from __future__ import annotations

import time

from memlib.hosts.events import Event
from memlib.hosts.replies import Reply
from memlib.hosts.wakers import may_wait
from memlib.mail import wakes
from memlib.store import visits
from memlib.store.workspace import Workspace

_START_SECONDS = 10  # the most that the hook which runs beside this one may take


def wait(workspace: Workspace, event: Event) -> Reply:
    """The reply's `follow_up` is what to wake the session with."""
    db, session, workspace.author = workspace.db, event.session, "agent"
    if not may_wait(event, workspace.env) or not (
        "chat" in event.features or wakes.expects_mail(db, session)
    ):
        return Reply()
    for _ in range(int(_START_SECONDS / wakes.POLL_SECONDS)):
        if visits.state_of(db, session) in (visits.BUSY, visits.IDLE):
            return Reply(follow_up=wakes.wait(workspace, session))
        time.sleep(wakes.POLL_SECONDS)
    return Reply()
