"""The steps that quote the history of code: at a prompt, at a file's first reading, and at an edit that undoes."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from memlib.app.hooks.hook import Hook
from memlib.code.index.places import index_root
from memlib.history.tables import index_path
from memlib.hosts.replies import Reply
from memlib.hosts.touched import touched_files

if TYPE_CHECKING:
    from memlib.app.hooks.narrator import Narrator


def queue_update(hook: Hook) -> None:
    from memlib.history.requests import request_history

    hook.note(lambda: request_history(hook.workspace), None)


def at_prompt(hook: Hook) -> Reply | None:
    if not hook.event.prompt or not hook.workspace.config.flag("hooks.prompt"):
        return None
    return _narrated(hook, lambda narrator: narrator.at_prompt())


def after_tool(hook: Hook) -> Reply | None:
    paths = hook.workspace.files_at_hand
    return (
        _narrated(hook, lambda narrator: narrator.after_tool(paths))
        if paths and not hook.event.failed
        else None
    )


def before_edit(hook: Hook) -> Reply | None:
    paths = touched_files(hook.event, index_root(hook.workspace))
    return _narrated(hook, lambda narrator: narrator.before_edit(paths))


def _narrated(hook: Hook, ask: Callable[[Narrator], Reply | None]) -> Reply | None:
    if not os.path.exists(index_path(hook.workspace)):
        return None
    from memlib.app.hooks.narrator import Narrator
    from memlib.history.passages import open_history

    if not (history := open_history(hook.workspace)):
        return None
    with closing(history):
        history.index.be_brief(hook.db.patience)
        if history.is_behind:
            queue_update(hook)
        return ask(Narrator(hook, history))
