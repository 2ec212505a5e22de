"""Joining chat, and keeping the roster true."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook
from memlib.hosts.replies import Reply


def attend(hook: Hook) -> Reply | None:
    if "chat" not in hook.event.features or hook.event.subagent:
        return None
    return hook.note(lambda: _attend(hook), None)


def _attend(hook: Hook) -> Reply | None:
    from memlib.mail import roster

    event, config = hook.event, hook.workspace.config
    if event.kind == "stop" or not config.flag("chat.auto_join"):
        roster.touch(hook.db, hook.session)
        is_new = False
    else:
        is_new = roster.enter(hook.workspace, hook.session)
    if event.prompt and roster.wants_opening(hook.db, hook.session):
        from memlib.sessions.policy import is_captured

        if is_captured(hook.workspace, event.cwd):
            roster.note_opening(hook.db, hook.session, event.prompt)
    brief_follows = event.kind == "start" and config.flag("hooks.start")
    if is_new and not brief_follows and (me := roster.member_at(hook.db, hook.session)):
        return Reply(context=roster.introduction(me))
    return None
