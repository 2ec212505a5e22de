"""Asking the worker to sync with the server. The hook itself never touches the network."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook
from memlib.app.remote_api import request_sync
from memlib.store.jobs import wake_worker


def queue(hook: Hook) -> None:
    def ask() -> None:
        request_sync(hook.workspace, at_once=hook.event.kind == "start")
        wake_worker(hook.workspace)

    hook.note(ask, None)
