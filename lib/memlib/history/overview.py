"""What a repository's history shows at a glance: where fixes cluster, and what was reverted."""

from __future__ import annotations

import os
import re

from memlib.base.record import Record
from memlib.code.roles import SOURCE, role_of
from memlib.history.file_commits import ORDINARY, commits_of, files_of
from memlib.history.passages import FIX, REVERT, VISIBLE, History, Passage
from memlib.history.reasons import reason_in
from memlib.history.story import weight

MAX_FIXES = 1_000  # the latest
MAX_REVERTS = 100
LEAST_FIXES = 2
SHOWN = 4
REASON_CHARACTERS = 240
_SQUASHED = r"(?m)^\* (?:Revert|Reapply) "  # one step of a squashed branch, which the result never had


class FixCluster(Record):
    path: str
    fixes: int
    commits: int  # that changed it in the same time, the fixes among them
    example: str  # the subject of the fix that is most worth reading


class Revert(Record):
    id: str
    time: str
    summary: str
    reason: str  # empty if the message gives none


class Overview(Record):
    commits: int
    fixes: list[FixCluster]
    reverts: list[Revert]


def overview(history: History) -> Overview:
    commits = history.index.value(
        "SELECT count(*) FROM contained WHERE worktree = (SELECT n FROM heads WHERE root = ?)",
        (history.root,),
    )
    return Overview(commits=commits, fixes=_clusters(history), reverts=_reverts(history))


def _latest(history: History, kind: str, condition: str, most: int) -> list[int]:
    return history.index.column(
        f"SELECT n FROM passages p WHERE kind = :kind AND {condition} ORDER BY n DESC LIMIT :most",
        {"kind": kind, "root": history.root, "most": most},
    )


def _subject(commit: Passage) -> str:
    return (commit.message or "").partition("\n")[0]


def _as_example(fix: Passage) -> tuple[bool, float, int]:
    """A subject that has the word only in passing is a poor one."""
    return _subject(fix).lower().startswith("fix"), weight(fix), fix.row


def _clusters(history: History) -> list[FixCluster]:
    fixes = _latest(history, FIX, ORDINARY, MAX_FIXES)
    since = fixes[-1] if len(fixes) == MAX_FIXES else 0
    files = [
        (path, rows)
        for path, rows in files_of(history, fixes).items()
        if len(rows) >= LEAST_FIXES
        and role_of(path) == SOURCE
        and os.path.isfile(os.path.join(history.root, path))
    ]
    return [
        FixCluster(
            path=path,
            fixes=len(rows),
            commits=len(rows.union(commits_of(history, path, since))),
            example=_subject(max(history.passages(rows), key=_as_example)),
        )
        for path, rows in sorted(files, key=lambda pair: (-len(pair[1]), pair[0]))[:SHOWN]
    ]


def _reverts(history: History) -> list[Revert]:
    """The latest, and first those that say why. A merge only repeats the revert that it brings."""
    commits = history.passages(_latest(history, REVERT, f"p.files AND {VISIBLE}", MAX_REVERTS))
    reverts = [
        Revert(
            id=each.short_id,
            time=each.time,
            summary=_subject(each),
            reason=reason_in(each.message or "", REASON_CHARACTERS),
        )
        for each in commits
        if not re.search(_SQUASHED, each.message or "") or _subject(each).startswith("Revert")
    ]
    return sorted(reverts, key=lambda each: (bool(each.reason), each.time), reverse=True)[:SHOWN]
