"""What happened in a session, worked out from its turns with no language model."""

from __future__ import annotations

import json
from typing import Any

from memlib.base.record import Record
from memlib.base.text import count, one_line
from memlib.hosts.transcripts.types import NOT_RUN
from memlib.store.database import Database

FIRST_PROMPTS, LAST_PROMPTS = 3, 5
MAX_FILES, MAX_FAILURES = 40, 8
LINE_CHARACTERS, ENDING_CHARACTERS = 200, 600
# How far back it looks, so that the work is the same however long the session is.
MAX_SUBAGENTS = 100
LOOK_BACK = 500  # turns of one kind, in each conversation
_HEAD = "substr(text, 1, 2500)"
_OUTCOMES = {"user": "unanswered", "tool": "interrupted"}
_ENDINGS = {
    "answered": "Ended with",
    "unanswered": "Ended before the last prompt was answered",
    "interrupted": "Ended in the middle of work",
}


class FailedCommand(Record):
    command: str
    error: str | None  # the end of its output
    passed_later: bool
    worked: str | None = None  # a changed form of it that then did


class Digest(Record):
    session: str
    host: str
    title: str | None
    branch: str | None
    started: str | None
    ended: str | None
    turns: int
    asked: list[str]  # the first prompts and the last
    files: list[str]  # the most recently changed first
    failed: list[FailedCommand]  # the latest first
    outcome: str  # answered, unanswered or interrupted
    ending: str | None  # the agent's last words
    partial: list[str]  # those of `asked`, `files` and `failed` that may leave some out


def digest_of(db: Database, session_row: int) -> Digest:
    names = ("session", "host", "title", "branch", "started", "ended", "turns")
    [row] = db.rows(f"SELECT id, {', '.join(names[1:])} FROM sessions WHERE n = ?", (session_row,))
    family = _with_subagents(db, session_row)
    asked, more_asked = _asked(db, session_row)
    files, more_files = _files(db, family)
    failed, more_failed = _failed(db, family)
    outcome, ending = _ending(db, session_row)
    more = {"asked": more_asked, "files": more_files, "failed": more_failed}
    return Digest(
        **dict(zip(names, row, strict=True)),
        asked=asked,
        files=files,
        failed=failed,
        outcome=outcome,
        ending=ending,
        partial=[name for name, cut in more.items() if cut],
    )


def _with_subagents(db: Database, session_row: int) -> list[int]:
    return db.column(
        """
        WITH RECURSIVE family (n, id, host, scope) AS (
            SELECT n, id, host, scope FROM sessions WHERE n = ?
            UNION
            SELECT s.n, s.id, s.host, s.scope FROM family f JOIN sessions s ON s.parent = f.id AND s.host = f.host
            WHERE s.state = 'active' AND (s.host != 'import' OR s.scope = f.scope)
            ORDER BY 1 DESC LIMIT ? + 1
        ) SELECT n FROM family
        """,
        (session_row, MAX_SUBAGENTS),
    )


def _latest(db: Database, family: list[int], columns: str, test: str) -> tuple[list[Any], bool]:
    """The latest turns that pass `test`, for which there is an index, each led by its time and row number."""
    sql = (
        f"SELECT time, n, {columns} FROM turns WHERE session = ? AND {test} ORDER BY n DESC LIMIT {LOOK_BACK}"
    )
    rows = sorted((row for session in family for row in db.rows(sql, (session,))), reverse=True)
    return rows, len(rows) >= LOOK_BACK or len(family) > MAX_SUBAGENTS


def _asked(db: Database, session_row: int) -> tuple[list[str], bool]:
    sql = f"SELECT n, {_HEAD} FROM turns WHERE session = ? AND role = 'user' ORDER BY n"
    first = db.rows(f"{sql} LIMIT {FIRST_PROMPTS + 1}", (session_row,))
    last = db.rows(f"{sql} DESC LIMIT {LAST_PROMPTS}", (session_row,))
    kept = dict(sorted([*first[:FIRST_PROMPTS], *last]))
    return [one_line(text, LINE_CHARACTERS) for text in kept.values()], any(n not in kept for n, _ in first)


def _files(db: Database, family: list[int]) -> tuple[list[str], bool]:
    edits, more = _latest(db, family, "files, failed", "files IS NOT NULL")
    paths = list(
        dict.fromkeys(path for *_, files, failed in edits if not failed for path in json.loads(files))
    )
    return paths[:MAX_FILES], more or len(paths) > MAX_FILES


def _failed(db: Database, family: list[int]) -> tuple[list[FailedCommand], bool]:
    failures, more = _latest(db, family, f"{_HEAD}, files, substr(output, -{LINE_CHARACTERS})", "failed")
    commands: dict[str, tuple[tuple[str, int], str | None]] = {}
    for time, n, text, files, output in failures:
        if text and not files and not text.startswith(('{"', "{}")):  # other tools' input is JSON
            commands.setdefault(text, ((time, n), output))
    if not commands:
        return [], more
    calls, _ = _latest(
        db, family, f"{_HEAD}, failed OR instr(output, '{NOT_RUN}') = 1", "(role = 'tool') = 1"
    )
    passed = {text: (time, n) for time, n, text, failed in reversed(calls) if not failed}
    found = [
        FailedCommand(
            command=one_line(text, LINE_CHARACTERS),
            error=one_line(_whole_lines(output), LINE_CHARACTERS) if output else None,
            passed_later=passed.get(text, when) > when,
            worked=_worked_instead(db, when[1]),
        )
        for text, (when, output) in list(commands.items())[:MAX_FAILURES]
    ]
    return found, more or len(commands) > MAX_FAILURES


def _worked_instead(db: Database, row: int) -> str | None:
    """As mining for pitfalls found it."""
    fixes = db.rows(
        "SELECT f.preparation != '', f.wording, w.text FROM turns t CROSS JOIN pitfall_fixes f ON f.turn = t.id"
        " CROSS JOIN turns w ON w.id = f.fixed_by WHERE t.n = ? LIMIT 1",
        (row,),
    )
    for is_prepared, wording, text in fixes:
        return one_line(wording.replace("`", "") if is_prepared else text, LINE_CHARACTERS)
    return None


def _whole_lines(tail: str) -> str:
    return tail if len(tail) < LINE_CHARACTERS else tail.partition("\n")[2] or "…" + tail[1:]


def _ending(db: Database, session_row: int) -> tuple[str, str | None]:
    sql = f"SELECT n, role, {_HEAD} FROM turns WHERE session = ? AND (role = 'tool') = ? ORDER BY n DESC LIMIT ?"
    turns = sorted(db.rows(sql, (session_row, 0, 20)) + db.rows(sql, (session_row, 1, 1)), reverse=True)
    last_role = next((role for _, role, _ in turns if role != "summary"), "")
    words = next((text for _, role, text in turns if role == "assistant"), None)
    return _OUTCOMES.get(last_role, "answered"), words and one_line(words, ENDING_CHARACTERS)


def digest_lines(digest: Digest) -> list[str]:
    """Stored text: the caller frames it for an agent, or escapes it for a terminal."""
    branch = f" on {digest.branch}" if digest.branch else ""
    span = f", {digest.started} to {digest.ended}" if digest.started else ""
    lines = [f"Session {digest.session} in {digest.host}{branch}: {count(digest.turns, 'turn')}{span}"]
    failed = []
    for each in digest.failed:
        passed = " (passed later)" if each.passed_later else ""
        error = f" -> {each.error}" if each.error else ""
        worked = f" (what worked: {each.worked})" if each.worked else ""
        failed.append(f"{each.command}{passed}{error}{worked}")
    for name, heading, part, items in (
        ("asked", "Asked", " (the first and the last)", digest.asked),
        ("files", "Files changed", " (the latest)", digest.files),
        ("failed", "Commands that failed", " (the latest)", failed),
    ):
        if items:
            lines.append(f"{heading}{part}:" if name in digest.partial else f"{heading}:")
            lines += [f"- {item}" for item in items]
    if digest.outcome != "answered":
        lines.append(
            f"{_ENDINGS[digest.outcome]}." + (f" Last reply: {digest.ending}" if digest.ending else "")
        )
    elif digest.ending:
        lines.append(f"{_ENDINGS[digest.outcome]}: {digest.ending}")
    return lines
