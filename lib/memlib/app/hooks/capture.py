"""Asking the worker to read a session's transcript."""

from __future__ import annotations

import os

from memlib.app.hooks.hook import Hook
from memlib.embed.feed import job_settings
from memlib.hosts import LOCATING_VARIABLES
from memlib.sessions.policy import is_captured
from memlib.store import jobs


def queue(hook: Hook) -> None:
    hook.note(lambda: _queue(hook), None)


def _queue(hook: Hook) -> None:
    event = hook.event
    if is_captured(hook.workspace, event.cwd):
        where = {"host": event.host, "session": event.session, "path": event.transcript, "cwd": event.cwd}
        env = {name: os.environ[name] for name in LOCATING_VARIABLES if name in os.environ}
        settings = where | {
            "ended": event.kind == "end",
            "env": env,
            "embedding": job_settings(hook.workspace),
        }
        jobs.enqueue(hook.db, "capture", settings)
        jobs.wake_worker(hook.workspace)
