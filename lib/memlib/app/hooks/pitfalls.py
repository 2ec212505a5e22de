"""Telling the user of a pitfall that mem has learned. It is loaded only when there is one."""

from __future__ import annotations

from memlib.app.hooks.hook import Hook
from memlib.app.sessions.pitfalls import instructions_of, misleading_lines
from memlib.base.text import one_line, printable
from memlib.hosts.replies import Reply
from memlib.upkeep.pitfalls import tables

NOTICE_CHARACTERS = 200


def announce(hook: Hook, texts: dict[str, str]) -> Reply | None:
    """`texts` are by the ids of their memories."""
    taken: list[str] = hook.note(lambda: tables.take_news(hook.db, texts), [])
    if not taken:
        return None
    first, *others = taken
    [row] = tables.select(hook.db, "memory = ?", first)
    lines = misleading_lines(hook.workspace, row, instructions_of(hook.workspace))
    blame = f" {lines[0].path}:{lines[0].line} tells the agent to do it." if lines else ""
    more = f" `mem pitfalls` has {len(others)} more." if others else ""
    text = one_line(texts[first], NOTICE_CHARACTERS)
    return Reply(notice=printable(f"mem learned a pitfall [{first}]: {text}{blame}{more}"))
