"""Compacting or exiting at the end of the turn in which a wrap-up found all clear."""

from __future__ import annotations

from memlib.app.hooks.hook import NOTICE_CHARACTERS, Hook
from memlib.base.text import count, one_line, printable
from memlib.hosts.replies import Reply, can_end_session
from memlib.store import visits
from memlib.store.database import Database

TOPIC = "wrap-up"
ENDINGS = ("compact", "exit")


def loose_ends(db: Database, session: str) -> list[str]:
    from memlib.gate import workflows
    from memlib.mail import inbox

    left = [
        f"the workflow `{each.name}` is running, with {count(len(each.open_steps), 'open step')}."
        " Complete or abandon it (`mem workflow`)."
        for each in workflows.open_in(db, session)
    ]
    if unread := inbox.waiting(db, session):
        senders = one_line(", ".join(unread), NOTICE_CHARACTERS)
        left.append(f"{count(sum(unread.values()), 'unread message')} from {senders}. See `mem-chat inbox`.")
    return left


def _take(hook: Hook) -> str | None:
    """What was asked for. It is given once, even to two hooks that race."""
    if hook.event.subagent or not (asked := visits.told(hook.db, hook.session, TOPIC)):
        return None
    return asked.pop() if hook.note(lambda: visits.untell(hook.db, hook.session, TOPIC), False) else None


def call_off(hook: Hook) -> None:
    """A new prompt means that the work goes on."""
    _take(hook)


def finish(hook: Hook) -> Reply | None:
    """After every step that may prolong the turn."""
    if not (then := _take(hook)) or hook.reply.follow_up:
        return None
    if left := loose_ends(hook.db, hook.session):
        return Reply(notice=printable(f"mem: not ready to {then} after all: {left[0]}"))
    notice = f"mem: all clear, it is safe to {then}"
    return Reply(notice=notice, ending=then if can_end_session(hook.event.host) else "")
