"""Reading in the Markdown mirrors at a session's start."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook
from memlib.base.errors import MemError
from memlib.base.text import count, one_line, printable
from memlib.exchange.mirror.tables import opted_in, take_untold
from memlib.hosts.replies import Reply

PROBLEM_CHARACTERS = 200


def read_in(hook: Hook) -> Reply | None:
    if hook.event.subagent or not opted_in(hook.db):
        return None
    from memlib.exchange.mirror.sync import forgotten_notice, read_at_start

    try:
        done = read_at_start(hook.workspace)
    except (MemError, OSError) as error:  # the session still gets its brief
        hook.workspace.warn(str(error))
        return None
    changes = sum(len(each.added + each.updated + each.restored) for each in done)
    notices = [f"read {count(changes, 'change')} from memory files"] if changes else []
    forgotten = [memory_id for each in done for memory_id in each.forgotten]
    untold: list[str] = hook.note(lambda: take_untold(hook.db), [])
    if forgotten := forgotten + untold:
        notices.append(forgotten_notice(hook.db, forgotten))
    notices += [one_line(each.problems[0], PROBLEM_CHARACTERS) for each in done if each.problems]
    return Reply(notice=printable(f"mem: {'; '.join(notices)}")) if notices else None
