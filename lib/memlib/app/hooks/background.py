"""The steps that only ask for background work: capture, consolidation, sync and polling."""

from __future__ import annotations

from contextlib import suppress

from memlib.app.hooks.hook import Hook
from memlib.base.errors import MemError
from memlib.hosts import get_host
from memlib.hosts.replies import Reply
from memlib.mail.watches import table
from memlib.sessions import missed
from memlib.store import jobs


def queue_capture(hook: Hook) -> None:
    from memlib.sessions.policy import is_captured

    event = hook.event
    if not is_captured(hook.workspace, event.cwd):
        return
    where = {"host": event.host, "session": event.session, "path": event.transcript, "cwd": event.cwd}
    # The worker may have been started without these.
    locating = ("HOME", *get_host(event.host).transcript_variables)
    env = {name: hook.workspace.env[name] for name in locating if name in hook.workspace.env}
    settings = where | {"ended": event.kind == "end", "env": env, "embedding": hook.workspace.job_settings()}

    def queue() -> bool:
        jobs.enqueue(hook.db, "capture", settings)
        return True

    if not hook.note(queue, False):
        with suppress(MemError, OSError):  # a full or read-only disk, of which the hook has warned
            missed.put_off(hook.db, settings)


def make_up_captures(hook: Hook) -> None:
    hook.note(lambda: missed.make_up(hook.db), None)


def count_start(hook: Hook) -> None:
    every = hook.workspace.config.number("consolidate.sessions")
    if every and not hook.event.subagent and hook.tell("consolidation", ["counted"]):
        hook.note(lambda: _count(hook, every), None)


def _count(hook: Hook, every: int) -> None:
    from memlib.upkeep.consolidation.tables import count_session

    if count_session(hook.db, every):
        from memlib.upkeep.consolidation.requests import request_consolidation

        request_consolidation(hook.workspace)


def announce_pitfalls(hook: Hook) -> Reply | None:
    """What the worker has learned since the user last heard."""
    news = hook.db.rows(
        "SELECT m.id, m.text, m.scope FROM pitfalls p CROSS JOIN memories m ON m.id = p.memory"
        " WHERE p.memory IS NOT NULL AND p.news AND m.state = 'active' ORDER BY p.conversations DESC"
    )
    if not news or hook.event.subagent or hook.reply.notice:
        return None
    from memlib.memories.scopes import visible_scopes

    scopes = visible_scopes(hook.workspace)
    if not (texts := {memory: text for memory, text, scope in news if scope in scopes}):
        return None
    from memlib.app.hooks.pitfalls import announce

    return announce(hook, texts)


def queue_sync(hook: Hook) -> None:
    hook.note(lambda: hook.workspace.request_sync(at_once=hook.event.kind == "start"), None)


def resume_watches(hook: Hook) -> None:
    if table.schedule(hook.db):
        from memlib.mail.watches.poller import start_if_needed

        hook.note(lambda: start_if_needed(hook.workspace), None)
