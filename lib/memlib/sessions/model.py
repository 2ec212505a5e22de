"""What the archive holds, and handoffs."""

from __future__ import annotations

from collections.abc import Sequence

from memlib.base.record import Record


class Session(Record):
    id: str
    host: str  # or `import`
    scope: str
    state: str  # active, forgotten or purged
    parent: str | None  # set for a sub-agent's conversation
    cwd: str | None
    worktree: str | None
    branch: str | None
    title: str | None
    started: str | None
    ended: str | None
    turns: int


class Turn(Record):
    id: str  # mem's own
    session: str
    turn: str  # its id in the source
    host: str
    scope: str
    role: str  # user, assistant, tool or summary
    speaker: str | None
    time: str
    text: str  # for a tool, its input
    tool: str | None
    output: str | None
    failed: bool
    files: list[str]  # that a tool changed, from the worktree's root


class Synced(Record):
    sessions: int  # that were read
    turns: int  # that were new
    excluded: int = 0  # sessions for which capture is switched off
    paths: Sequence[str] = ()
    dry_run: bool = False
    unread: Sequence[str] = ()  # files that yielded nothing, each of which has a warning


# A handoff's content: each field's label, and the fields that are lists.
LABELS = {"goal": "Goal", "state": "State", "decisions": "Decisions", "files": "Files", "next": "Next steps"}
LISTS = ("decisions", "files", "next")


class Handoff(Record):
    id: str
    scope: str
    time: str
    worktree: str
    branch: str | None
    commit: str | None
    host: str | None
    session: str | None
    agent: str | None
    goal: str
    state: str
    decisions: list[str]
    files: list[str]
    next: list[str]
    status: str  # open, taken, expired, replaced or cleared
