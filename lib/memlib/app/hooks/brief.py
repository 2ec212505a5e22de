"""The brief: at a session's start, and again once a compaction has dropped it. Sub-agents get the pins."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook
from memlib.base.text import count, one_line
from memlib.hosts.replies import Reply, starts_again_after_compaction
from memlib.store import visits
from memlib.store.visits import COMPACTED, MEMORIES, STALE


def forget_what_was_told(hook: Hook) -> None:
    event = hook.event

    def forget() -> None:
        for topic in (
            MEMORIES,
            STALE,
            visits.PITFALLS,
            visits.PASSAGES,
            visits.RECOUNTED_PATHS,
            visits.BEGUN,
        ):
            visits.untell(hook.db, hook.session, topic)
        if event.kind != "start" and not starts_again_after_compaction(event.host):
            visits.tell(hook.db, hook.session, COMPACTED, ["yes"])

    if not event.subagent and (event.kind != "start" or event.source in ("compact", "clear")):
        hook.note(forget, None)


def owed_brief(hook: Hook) -> Reply | None:
    """For a host that cannot inject right after a compaction."""
    if starts_again_after_compaction(hook.event.host) or not hook.workspace.config.flag("hooks.start"):
        return None
    owed = hook.note(lambda: visits.untell(hook.db, hook.session, COMPACTED), False)
    return brief(hook, "compact") if owed else None


def pins(hook: Hook) -> Reply | None:
    """A sub-agent has a task of its own, so of the brief it gets only what holds for every task."""
    from memlib.app.brief.compose import FOR_SUBAGENTS, compose_brief

    composed = compose_brief(hook.workspace, for_hook=True, sections=FOR_SUBAGENTS)
    if not composed.memories:
        return None
    hook.tell(MEMORIES, composed.memories)
    hook.log("brief", "sub-agent", composed.memories, composed.text)
    return Reply(context=composed.text)


def brief(hook: Hook, source: str = "") -> Reply | None:
    from memlib.app.brief.compose import compose_brief
    from memlib.code.index.requests import request_index
    from memlib.memories.scopes import visible_scopes
    from memlib.store.jobs import enqueue_daily
    from memlib.upkeep import checkups

    if hook.event.subagent:
        return pins(hook)
    workspace = hook.workspace
    composed = compose_brief(workspace, for_hook=True)
    ids = composed.memories
    hook.tell(MEMORIES, ids)
    hook.log("brief", one_line(source or hook.event.source, 40), ids, composed.text)
    hook.note(lambda: enqueue_daily(workspace.db, workspace.config), None)
    hook.note(lambda: request_index(workspace), None)
    hook.note(lambda: checkups.request(workspace, visible_scopes(workspace)), None)
    hook.db.needs_worker = True  # jobs may be left from before a restart
    notice = f"mem: briefed with {count(len(ids), 'memory', 'memories')}" if ids else ""
    return Reply(context=composed.text, notice=notice)
