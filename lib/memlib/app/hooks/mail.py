"""Handing a session its mail, and noting when it is idle enough to be woken for more."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook
from memlib.base.text import count, framed, one_line, printable
from memlib.hosts import get_host
from memlib.hosts.replies import MAX_CONTEXT_BYTES, Reply
from memlib.mail import inbox
from memlib.store import visits

_MORE = framed("A notice from mem.", "More mail is waiting. Read it with mem's `chat` tool.")


def track(hook: Hook) -> None:
    """The first step of an event, so that those after it see a resumed session as live."""
    if not hook.event.subagent and hook.event.source != "compact":  # an idle session can be compacted too
        state = visits.ENDED if hook.event.kind == "end" else visits.BUSY
        hook.note(lambda: visits.set_state(hook.db, hook.session, state), None)
        hook.note(lambda: visits.note_process(hook.db, hook.session, hook.event.host), None)


def _take(hook: Hook, room: int) -> tuple[str, str]:
    """The mail that fits, and a line for the user."""
    none: list[inbox.Message] = []
    if not (messages := hook.note(lambda: inbox.take(hook.db, hook.session, room - len(_MORE) - 1), none)):
        return _MORE, ""
    text = inbox.for_agent(messages) + (f"\n{_MORE}" if inbox.waiting(hook.db, hook.session) else "")
    senders = one_line(", ".join(dict.fromkeys(message.from_ for message in messages)), 70)
    return text, printable(f"mem delivered {count(len(messages), 'message')} from {senders}")


def at_prompt(hook: Hook) -> Reply | None:
    if hook.event.subagent or hook.room < len(_MORE) or not inbox.waiting(hook.db, hook.session):
        return None
    text, notice = _take(hook, hook.room)
    return Reply(context=text, notice=notice)


def at_stop(hook: Hook) -> Reply | None:
    event = hook.event
    if event.subagent or event.continued or not inbox.waiting(hook.db, hook.session):
        return None
    from memlib.mail import wakes

    # A turn that is prolonged costs as much as one that is started.
    if not hook.note(lambda: wakes.spend_wake(hook.workspace, hook.session), False):
        return None
    text, notice = _take(hook, MAX_CONTEXT_BYTES - len(hook.reply.follow_up.encode()) - 1)
    return Reply(follow_up=text, notice=notice)


def rest(hook: Hook) -> None:
    """After every step that may prolong the turn."""
    event = hook.event
    rests = get_host(event.host).starts_idle(event) if event.kind == "start" else not hook.reply.follow_up
    if rests and not event.subagent and visits.is_live(hook.db, hook.session):
        from memlib.hosts import wakers
        from memlib.mail import wakes

        waker = wakers.find_waker(event.host, hook.workspace.env)
        hook.note(lambda: wakes.fall_idle(hook.db, hook.session, waker), None)
        wakes.announce(hook.workspace, hook.session)  # mail that came too late for this turn
