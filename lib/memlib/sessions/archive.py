"""Writing to the archive. Storing the same turn again changes nothing."""

from __future__ import annotations

import base64
import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from memlib.base.hashing import blake2b
from memlib.base.ids import text_key
from memlib.base.record import Json
from memlib.base.text import one_line, storable
from memlib.hosts.transcripts.types import RawTurn
from memlib.search.terms import extra_terms, terms_beyond_ascii
from memlib.sessions.reads import EMBEDDED_CHARACTERS
from memlib.sessions.stored_text import MAX_INPUT_CHARACTERS, MAX_TEXT_CHARACTERS, clean
from memlib.store import clock
from memlib.store.connection import Connection, as_list
from memlib.store.database import Database, take_sequence
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace

IMPORT = "import"
TITLE_CHARACTERS = 120
_SUMMARY_GOAL = r"Primary Request and Intent[:*\s-]*"


class Heading(NamedTuple):
    """What is known of a session before its turns."""

    host: str
    id: str
    scope: str
    cwd: str | None = None
    worktree: str | None = None
    parent: str | None = None
    title: str | None = None

    @property
    def key(self) -> str:
        return session_key(self.host, self.id, self.scope)


class Row(NamedTuple):
    id: str
    role: str
    time: str
    text_key: int | None
    turn: str
    speaker: str | None
    tool: str | None
    failed: bool
    files: str | None
    text: str
    terms: str
    output: str | None


class Prepared(NamedTuple):
    heading: Heading
    rows: list[Row]
    branch: str | None


def session_key(host: str, session: str, scope: str = "") -> str:
    """Hosts' ids are unique. An imported file's need only be so in its scope."""
    return f"{host} {scope} {session}" if host == IMPORT else f"{host} {session}"


def derived_terms(text: str, output: str | None, tool: str | None) -> str:
    # Splitting the names in tools' output would double the time of a backfill. They are found as they are spelt.
    return " ".join([extra_terms(text), *terms_beyond_ascii(output or ""), tool or ""]).strip()


def derived_key(role: str, speaker: str | None, text: str) -> int | None:
    return None if role == "tool" else text_key(f"{speaker or ''} {text[:EMBEDDED_CHARACTERS]}")


def prepare(
    workspace: Workspace,
    heading: Heading,
    turns: Sequence[RawTurn],
    default_time: str,
    *,
    clean: Callable[[str, int, Redactor], str] = clean,
) -> Prepared:
    """All the slow work, so that it is done before the database is locked."""
    redactor, config = Redactor(workspace.db), workspace.config
    output_limit = config.number("capture.output_characters")
    outputs_from = clock.days_ago(workspace.db, config.number("capture.output_days"))
    prefix, time = heading.key.encode(errors="replace") + b"\0", default_time
    rows, branch = [], None
    for turn in turns:
        time, branch = turn.time or time, turn.branch or branch
        text = clean(
            turn.text, MAX_INPUT_CHARACTERS if turn.role == "tool" else MAX_TEXT_CHARACTERS, redactor
        )
        keeps_output = output_limit and time >= outputs_from
        output = clean(turn.output, output_limit, redactor) if turn.output and keeps_output else None
        if text or turn.role == "tool":
            name = storable(turn.id)
            digest = blake2b(prefix + name.encode(), digest_size=10).digest()
            speaker, tool = (
                clean(label, 200, redactor) if label else None for label in (turn.speaker, turn.tool)
            )
            files = (
                json.dumps([_from_root(heading, redactor.redact(storable(path))[0]) for path in turn.files])
                if turn.files
                else None
            )
            turn_id = "t" + base64.b32encode(digest)[:13].decode().lower()
            key, terms = derived_key(turn.role, speaker, text), derived_terms(text, output, tool)
            rows.append(
                Row(
                    turn_id,
                    turn.role,
                    time,
                    key,
                    name,
                    speaker,
                    tool,
                    turn.failed,
                    files,
                    text,
                    terms,
                    output,
                )
            )
    title = clean(heading.title or "", MAX_TEXT_CHARACTERS, redactor) or opening(
        [(row.role, row.text) for row in rows]
    )
    return Prepared(
        heading._replace(title=one_line(title, TITLE_CHARACTERS) or None),
        rows,
        branch and redactor.without_banned(storable(branch)),
    )


def opening(turns: Sequence[tuple[str, str]]) -> str:
    """Of roles and texts, the first prompt, or else the summary of the conversation that this one carries on."""
    prompt = next((text for role, text in turns if role == "user"), "")
    summary = next((text for role, text in turns if role == "summary"), "")
    return prompt or re.split(_SUMMARY_GOAL, summary, maxsplit=1)[-1]


def _from_root(heading: Heading, path: str) -> str:
    whole = os.path.normpath(os.path.join(heading.cwd or "", path))
    return whole.removeprefix(f"{heading.worktree}/") if heading.worktree else whole


def store(db: Database, prepared: Prepared, *, correcting: bool = False) -> int:
    """Add or update the turns. Returns how many are new. `correcting` also takes back what was stored wrongly."""
    heading, rows, branch = prepared
    if not rows:
        return 0
    with db.write():
        [(session, scope, state)] = db.rows(
            "INSERT INTO sessions (key, host, id, scope, cwd, worktree, parent, title, branch)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET branch = coalesce(excluded.branch, branch),"
            " title = iif(state = 'purged', NULL, coalesce(title, excluded.title)) RETURNING n, scope, state",
            (heading.key, *heading, branch),
        )
        if state == "purged":
            return 0
        sql = f"SELECT {', '.join(Row._fields)} FROM turns WHERE id IN (SELECT value FROM json_each(?))"
        stored = {row[0]: Row(*row) for row in db.rows(sql, (as_list(row.id for row in rows),))}
        wanted: dict[str, Row] = {}
        for row in rows:
            earlier = wanted.get(row.id) or stored.get(row.id)
            if earlier and correcting:
                earlier = earlier._replace(speaker=row.speaker, failed=row.failed, files=row.files)
            wanted[row.id] = _merged(earlier, row) if earlier else row
        _update(db, [row for row in wanted.values() if row != stored.get(row.id, row)])
        new = [row for row in wanted.values() if row.id not in stored]
        _insert(db, session, scope, new)
    return len(new)


def _merged(earlier: Row, later: Row) -> Row:
    row = earlier._replace(
        **{
            name: value
            for name in ("text", "tool", "failed", "files", "output")
            if (value := getattr(later, name))
        }
    )
    if row == earlier and row.text_key == later.text_key:
        return earlier
    return row._replace(
        text_key=derived_key(row.role, row.speaker, row.text),
        terms=derived_terms(row.text, row.output, row.tool),
    )


def _update(db: Database, rows: list[Row]) -> None:
    for row in rows:
        sequence = None if row.text_key is None else take_sequence(db)
        db.run(
            f"UPDATE turns SET sequence = ?, {' = ?, '.join(Row._fields[1:])} = ? WHERE id = ?",
            (sequence, *row[1:], row.id),
        )


def _insert(db: Database, session: int, scope: str, rows: list[Row]) -> None:
    if not rows:
        return
    first, sequence = db.value("SELECT coalesce(max(n), 0) + 1 FROM turns"), take_sequence(db, len(rows))
    db.run_many(
        f"INSERT INTO turns (n, session, scope, sequence, {', '.join(Row._fields)})"
        f" VALUES (?, ?, ?, ?{', ?' * len(Row._fields)})",
        (
            (first + at, session, scope, None if row.text_key is None else sequence + at, *row)
            for at, row in enumerate(rows)
        ),
    )
    db.run(
        "INSERT INTO turns_fts (rowid, text, terms, output) SELECT n, text, terms, output FROM turns WHERE n >= ?",
        (first,),
    )
    moments = [row.time for row in rows]
    db.run(
        "UPDATE sessions SET turns = turns + ?1, started = min(coalesce(started, ?2), ?2),"
        " ended = max(coalesce(ended, ?3), ?3) WHERE n = ?4",
        (len(rows), min(moments), max(moments), session),
    )


def rederive(db: Connection, rows: Iterable[int]) -> None:
    """Work out these turns' search terms and keys again."""
    for n in rows:
        [(role, speaker, tool, text, output)] = db.rows(
            "SELECT role, speaker, tool, text, output FROM turns WHERE n = ?", (n,)
        )
        terms, key = derived_terms(text, output, tool), derived_key(role, speaker, text)
        db.run("UPDATE turns SET terms = ?1 WHERE n = ?2 AND terms != ?1", (terms, n))
        if db.run("UPDATE turns SET text_key = ?1 WHERE n = ?2 AND text_key != ?1", (key, n)):
            db.run("UPDATE turns SET sequence = ? WHERE n = ?", (take_sequence(db), n))


def rebuild_index(db: Database) -> int:
    """Returns how many turns there are."""
    with db.write():
        db.run("INSERT INTO turns_fts (turns_fts) VALUES ('rebuild')")
    rows = db.column("SELECT n FROM turns")
    for start in range(0, len(rows), 5_000):
        with db.write():
            rederive(
                db,
                db.column(
                    "SELECT n FROM turns WHERE n BETWEEN ? AND ?",
                    (rows[start], rows[start : start + 5_000][-1]),
                ),
            )
    return len(rows)


def expire_outputs(db: Database, days: int, limit: int = 2_000) -> bool:
    """Drop some of the tool output that is older than `days`. Returns whether that was all of it."""
    with db.write():
        sql = "SELECT n, text, tool FROM turns WHERE output IS NOT NULL AND time < ? LIMIT ?"
        old = db.rows(sql, (clock.days_ago(db, days), limit))
        db.run_many(
            "UPDATE turns SET output = NULL, terms = ? WHERE n = ?",
            [(derived_terms(text, None, tool), n) for n, text, tool in old],
        )
    return len(old) < limit


def move_scope(db: Database, origin: str, target: str) -> None:
    with db.write():
        rows = db.column(
            "SELECT n FROM turns WHERE session IN (SELECT n FROM sessions WHERE scope = ?) ORDER BY n",
            (origin,),
        )
        first = take_sequence(db, len(rows))
        db.run_many(
            "UPDATE turns SET scope = ?, sequence = iif(sequence, ?, NULL) WHERE n = ?",
            ((target, first + at, n) for at, n in enumerate(rows)),
        )
        db.run("UPDATE sessions SET scope = ? WHERE scope = ?", (target, origin))


def receive_session(db: Database, row: Json) -> None:
    """Store another store's session that is new here, ahead of its turns."""
    db.run(
        "INSERT INTO sessions (key, host, id, scope, state, cwd, worktree, parent, title, branch)"
        " VALUES (:key, :host, :session, :scope, :state, :cwd, :worktree, :parent, :title, :branch)",
        row,
    )


def rename(db: Database, key: str, title: str) -> None:
    """Give a session the name that it now has in its host."""
    cleaned = one_line(clean(title, MAX_TEXT_CHARACTERS, Redactor(db)), TITLE_CHARACTERS)
    db.run("UPDATE sessions SET title = ? WHERE key = ? AND state != 'purged'", (cleaned or None, key))


def clean_title(db: Connection, session: int, text: str, cleaned: str) -> None:
    """A title that was cut from this text may hold the start of a secret, which no rule or hash knows."""
    title = db.value("SELECT title FROM sessions WHERE n = ?", (session,)) or ""
    line = one_line(text, 2 * TITLE_CHARACTERS)
    # Releases differ in where they cut.
    if title == line or (title.endswith("…") and line.startswith(title[:-1])):
        db.run("UPDATE sessions SET title = ? WHERE n = ?", (one_line(cleaned, TITLE_CHARACTERS), session))


def set_title(db: Database, key: str, title: str | None) -> None:
    db.run("UPDATE sessions SET title = ? WHERE key = ?", (title, key))
