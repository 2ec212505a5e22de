"""Bringing the poller back: for a session that resumes, and after a reboot or a crash."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook
from memlib.mail import watches


def resume(hook: Hook) -> None:
    if watches.schedule(hook.db):
        from memlib.mail.poller import start_if_needed

        hook.note(lambda: start_if_needed(hook.workspace), None)
