"""`changes` and `why` as plain lines, for a person or an agent."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from memlib.base.text import count
from memlib.memories.anchors.drift.access import with_verdicts, worst_first
from memlib.recall.wording import memory_line

if TYPE_CHECKING:
    from memlib.app.code.changes import Changes
    from memlib.history.why import Why
    from memlib.store.workspace import Workspace

MAX_CALLERS = 8
TEXT_CHARACTERS = 300


def changes_lines(workspace: Workspace, changes: Changes) -> Iterator[str]:
    since = f" since {changes.base[:10]}" if changes.base else ""
    yield f"{count(len(changes.files), 'file')} and {count(len(changes.symbols), 'symbol')} changed{since}"
    if changes.memories:
        yield "Memories in doubt:"
        yield from (
            memory_line(memory, TEXT_CHARACTERS) for memory in worst_first(workspace, changes.memories)
        )
    for each in sorted(changes.symbols, key=lambda each: each.change == "added"):
        yield f"{each.change:8} {each.symbol}  (line {each.line})"
        if each.callers:
            more = f" and {len(each.callers) - MAX_CALLERS} more" if len(each.callers) > MAX_CALLERS else ""
            verb = "still named in" if each.change == "removed" else "used by"
            yield f"         {verb} {', '.join(each.callers[:MAX_CALLERS])}{more}"


def why_lines(workspace: Workspace, why: Why) -> Iterator[str]:
    yield (
        why.path
        + (f":{why.line}" if why.line else "")
        + (f", in {why.symbol.partition('::')[2]}" if why.symbol else "")
    )
    memories = {memory.id: memory for memory in with_verdicts(workspace, why.memories)}
    for event in why.story:
        if event.kind == "memory":
            line = memory_line(memories[event.id], TEXT_CHARACTERS).removeprefix("- ")
            yield f"{event.time[:10]} {line}"
        else:
            yield f"{event.time[:10]} [{event.id}] ({event.source})"
            yield from (f"  {line}" for line in event.lines)
    if why.more_commits:
        yield f"Left out: {count(why.more_commits, 'commit')} that said less."
    if not why.commits:
        yield "Git shows no commit of it."
