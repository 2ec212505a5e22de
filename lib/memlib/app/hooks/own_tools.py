"""Around the agent's own use of mem."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook, notice_of
from memlib.hosts.replies import Reply
from memlib.store import visits


def announce_call(hook: Hook) -> None:
    from memlib.hosts.callers import announced_key

    if key := announced_key(hook.event):
        hook.note(lambda: visits.expect_call(hook.db, key, hook.session), None)


def announce_saves(hook: Hook) -> Reply | None:
    from memlib.memories.by_session import saved_in

    if hook.event.subagent or hook.reply.notice:  # the user gets one line at a time
        return None
    saved = saved_in(hook.db, hook.session)
    if not (new := hook.tell(visits.SAVES, saved)):
        return None
    hook.tell(visits.MEMORIES, new)  # it knows what it wrote
    return Reply(notice=notice_of("saved", {key: text for key, text in saved.items() if key in new}))
