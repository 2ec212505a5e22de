"""With no language model to distil a session, the agent is reminded now and then to save what it learned."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook
from memlib.app.hooks.nudge_budget import nudges_left, spend_nudge
from memlib.base.text import framed
from memlib.hosts.replies import Reply
from memlib.llm.settings import has_provider
from memlib.store import visits

PROMPTS_BETWEEN = 10
MIN_EDITS, MIN_TOOL_CALLS = 3, 20  # either is real work
# What the session has been told: the archive's rows at which a stretch of work ended, and the saves seen by then.
NUDGED, SPARED, SAVES = "nudged", "nudge spared", "nudge saves"
# In a frame, so that it is never captured.
NUDGE = framed(
    "A reminder from mem.",
    "If this session has settled a decision, shown a convention or a preference, or hit a pitfall that a later "
    "session should know of, save each with mem's `remember` tool once you have done what the user asks. "
    "If not, ignore this.",
)
_NEW_TURNS = (
    "FROM turns WHERE session = (SELECT n FROM sessions WHERE key = ?1 AND state = 'active') AND n > ?2"
)
# Each test is one that an index answers, so a long session costs no more than a short one.
_HAS_MORE_THAN = "EXISTS (SELECT 1 " + _NEW_TURNS + " AND {} LIMIT 1 OFFSET {})"
_PROMPTED = _HAS_MORE_THAN.format("role = 'user'", PROMPTS_BETWEEN - 1)
_EDITED = _HAS_MORE_THAN.format("files IS NOT NULL", MIN_EDITS - 1)
_CALLED = _HAS_MORE_THAN.format("(role = 'tool') = 1", MIN_TOOL_CALLS - 1)


def remind_to_save(hook: Hook) -> Reply | None:
    is_asked_already = "`remember`" in hook.reply.context  # after a correction
    if is_asked_already or len(NUDGE.encode()) > hook.room or not _is_due(hook):
        return None
    hook.log("nudge", "work with nothing saved", [], NUDGE)
    return Reply(context=NUDGE)


def _is_due(hook: Hook) -> bool:
    db, config, event, tell = hook.db, hook.workspace.config, hook.event, hook.tell
    if not event.prompt or has_provider(config) or not config.flag("hooks.nudge"):
        return False
    if nudges_left(hook) <= 0:
        return False
    since = max(
        map(int, visits.told(db, event.session, NUDGED) | visits.told(db, event.session, SPARED)), default=0
    )
    stretch = (f"{event.host} {event.session}", since)
    if not db.value(f"SELECT {_PROMPTED} AND ({_EDITED} OR {_CALLED})", stretch):
        return False
    from memlib.memories.by_session import saved_in

    last = db.value(f"SELECT max(n) {_NEW_TURNS}", stretch)
    topic = SPARED if tell(SAVES, saved_in(db, event.session)) else NUDGED  # it saves without being asked
    return bool(tell(topic, [str(last)])) and topic == NUDGED and spend_nudge(hook)
