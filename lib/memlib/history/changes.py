"""The commits and the requests behind the change that made a memory stale."""

from __future__ import annotations

from memlib.base.record import Json
from memlib.base.text import one_line
from memlib.history.lines import MIN_TELLING_CHARACTERS
from memlib.memories.anchors.drift.model import Judged, Request, StaleAnchor
from memlib.memories.anchors.drift.run import Judge, stored_anchors
from memlib.memories.anchors.successors import candidates
from memlib.memories.model import Memory
from memlib.memories.scopes import visible_scopes
from memlib.sessions.authorship import edits_of
from memlib.store.workspace import Workspace

MAX_LINES = 200
REQUEST_CHARACTERS = 400
_ANY_TIME = "9"


def explained(workspace: Workspace, memory: Memory, judge: Judge | None = None) -> Judged:
    """All that `mem show --diff` shows."""
    judge = judge or Judge(workspace)
    judged = judge.judge(memory)
    about = [
        _with_history(workspace, judge, judged, stored, anchor) if isinstance(anchor, StaleAnchor) else anchor
        for stored, anchor in stored_anchors(workspace, judged)
    ]
    return judged.replace(about=about)


def _with_history(
    workspace: Workspace, judge: Judge, memory: Memory, stored: Json, anchor: StaleAnchor
) -> StaleAnchor:
    since = _anchored_at(workspace, memory, stored)
    commits = [
        each.replace(subject=judge.redact(each.subject), author=judge.redact(each.author))
        for each in judge.versions.commits(stored, anchor.target, since)
    ]
    path, _, name = anchor.target.partition("::")
    committed, contents = judge.versions.at("HEAD", anchor.target), judge.tree.contents(path)
    now = (contents.spans.get(name) if name else contents) if contents else None
    is_missing = anchor.status == "missing"
    return anchor.replace(
        commit=commits[0].id if commits else None,
        commits=commits,
        candidates=candidates(judge.tree, anchor.target, memory.source.commit) if is_missing else [],
        uncommitted=(committed and committed.fingerprint) != (now and now.fingerprint),
        requests=_requests(workspace, [path, stored["target"].partition("::")[0]], anchor.diff or "", since),
    )


def _anchored_at(workspace: Workspace, memory: Memory, stored: Json) -> str:
    """A later revision may only have changed its tags."""
    sql = "SELECT min(time) FROM revisions WHERE memory = ? AND instr(content, ?)"
    return workspace.db.value(sql, (memory.id, stored.get("fingerprint") or "")) or memory.created


def _requests(workspace: Workspace, paths: list[str], diff: str, since: str) -> list[Request]:
    signed = [line for line in diff.split("\n")[2:] if line[1:].strip()]
    added, removed = ([line[1:] for line in signed if line[0] == sign] for sign in "+-")
    lines = added or removed
    lines = [line for line in lines if len(line.strip()) >= MIN_TELLING_CHARACTERS] or lines
    if not lines:
        return []
    scopes = visible_scopes(workspace)
    edits = edits_of(workspace.db, scopes, paths, lines[:MAX_LINES], _ANY_TIME, removed=not added)
    return [
        Request(
            id=each.request.id, time=each.request.time, text=one_line(each.request.text, REQUEST_CHARACTERS)
        )
        for each in edits
        if each.request and each.edit.time[:19] >= since[:19]
    ]
