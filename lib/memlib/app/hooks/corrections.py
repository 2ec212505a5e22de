"""The step that notices a correction, in a prompt or in what the person typed when they rejected a call."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook
from memlib.hosts import get_host
from memlib.hosts.replies import Reply
from memlib.store import visits

NEEDED_BYTES = 2_500
_REJECTIONS = "rejection"


def notice(hook: Hook) -> Reply | None:
    event = hook.event
    if event.subagent or hook.room < NEEDED_BYTES:
        return None
    known = visits.told(hook.db, hook.session, _REJECTIONS)
    typed = get_host(event.host).typed_rejections(event, known)
    said = [("The user's message", event.prompt)] if event.prompt else []
    if typed:
        new = hook.note(lambda: visits.tell(hook.db, hook.session, _REJECTIONS, typed), set[str]())
        said += [("What the user typed in rejecting a call", typed[call]) for call in sorted(new)]
    for source, text in said:
        from memlib.history.corrections import corrections_in

        if found := corrections_in(text):
            from memlib.app.hooks.correction_reply import reply_to

            if reply := reply_to(hook, source, text, found):
                return reply
    return None
