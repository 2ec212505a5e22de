"""What a host cannot take at one event is held for the next prompt or tool result."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook
from memlib.hosts import get_host
from memlib.hosts.replies import Reply
from memlib.store import visits

_HELD = "held"  # the triggers of a purge name it too


def hold(hook: Hook, reply: Reply) -> Reply:
    """Returns what is left to say now."""
    hook.tell(_HELD, filter(None, [reply.context]))
    return reply.replace(context="")


def hand_over(hook: Hook) -> Reply | None:
    return hook.note(lambda: _take(hook), None) if _has_any(hook) else None


def drop(hook: Hook) -> None:
    """What is left when a turn or a session ends was for a call or a prompt that never came."""
    if _has_any(hook):
        hook.note(lambda: visits.untell(hook.db, hook.listener, _HELD), False)


def _has_any(hook: Hook) -> bool:
    return bool(get_host(hook.event.host).takes_no_context_at and visits.told(hook.db, hook.listener, _HELD))


def _take(hook: Hook) -> Reply:
    """What does not fit waits for another event."""
    with hook.db.write():
        waiting, given = sorted(visits.told(hook.db, hook.listener, _HELD)), ""
        while waiting and len((given + waiting[0]).encode()) <= hook.room + 1:
            given += f"{waiting.pop(0)}\n"
        visits.retell(hook.db, hook.listener, _HELD, waiting)
    return Reply(context=given)
