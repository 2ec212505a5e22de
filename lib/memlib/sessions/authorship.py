"""The edits in the archive that wrote a file or a line, and the requests behind them."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import islice

from memlib.base.record import Record
from memlib.sessions.model import Turn
from memlib.sessions.reads import select_turns
from memlib.store.connection import as_list
from memlib.store.database import Database

MAX_EDITS = 5
_OLD_KEYS = ("old_string", "oldString", "old_str")


class Authorship(Record):
    session: str
    host: str
    request: Turn | None  # what the user had last asked
    edit: Turn
    explanation: Turn | None  # what the agent said next


def _squeezed(text: str) -> str:
    """Without what a formatter may since have changed."""
    return "".join(text.replace("'", '"').split())


def _sides(value: object, old: list[str], new: list[str], key: str = "") -> None:
    if isinstance(value, dict):
        for name, item in value.items():
            _sides(item, old, new, name)
    elif isinstance(value, list):
        for item in value:
            _sides(item, old, new, key)
    elif isinstance(value, str) and ("*** Begin Patch" in value or "\n@@" in f"\n{value}"):
        old += [line[1:] for line in value.splitlines() if line.startswith("-")]
        new += [line[1:] for line in value.splitlines() if line.startswith("+")]
    elif isinstance(value, str):
        (old if key in _OLD_KEYS else new).append(value)


def wrote(edit: Turn, line: str) -> bool:
    """Whether the edit added the line, rather than only having it as context."""
    try:
        given = json.loads(edit.text)
    except (ValueError, RecursionError):
        given = edit.text.replace("\\n", "\n").replace('\\"', '"') if edit.text.startswith("{") else edit.text
    old: list[str] = []
    new: list[str] = []
    _sides(given, old, new)
    wanted, before, after = _squeezed(line), _squeezed("\n".join(old)), _squeezed("\n".join(new))
    # An edit may replace only part of a line.
    partly = any(
        len(part := _squeezed(each)) >= 4 and part in wanted and part not in before
        for each in new
        if "\n" not in each
    )
    return bool(wanted) and (after.count(wanted) > before.count(wanted) or (bool(old) and partly))


def edits_of(
    db: Database, scopes: Sequence[str], paths: Sequence[str], lines: Sequence[str], until: str
) -> list[Authorship]:
    """The latest edit of each session that wrote any of `lines`, or with none given, that changed the file."""
    clauses = (
        "WHERE t.n IN (SELECT n FROM turns INDEXED BY turns_with_files WHERE files IS NOT NULL AND EXISTS"
        " (SELECT value FROM json_each(files) INTERSECT SELECT value FROM json_each(?)))"
        " AND t.scope IN (SELECT value FROM json_each(?)) AND s.state = 'active' AND t.time <= ?"
        " ORDER BY t.time DESC, t.n DESC"
    )
    edits = list(select_turns(db, clauses, (as_list(paths), as_list(scopes), until)))

    def latest_of_each_session() -> Iterator[Authorship]:
        seen = set()
        for row, edit in edits:
            if edit.session not in seen and (not lines or any(wrote(edit, line) for line in lines)):
                seen.add(edit.session)
                request, explanation = _request_before(db, row), _spoken(db, row, "assistant", ">", "ASC")
                yield Authorship(
                    session=edit.session, host=edit.host, request=request, edit=edit, explanation=explanation
                )

    return list(islice(latest_of_each_session(), MAX_EDITS))


def _spoken(db: Database, row: int, role: str, side: str, order: str, also: str = "1") -> Turn | None:
    clauses = (
        "WHERE t.session = (SELECT session FROM turns WHERE n = ?1) AND (t.role = 'tool') = 0 AND t.role = ?2"
        f" AND t.n {side} ?1 AND {also} ORDER BY t.n {order} LIMIT 1"
    )
    return next((turn for _, turn in list(select_turns(db, clauses, (row, role)))), None)


def _request_before(db: Database, row: int) -> Turn | None:
    """A bare "yes" or "go on" explains nothing, so look past it."""
    return _spoken(db, row, "user", "<", "DESC", "length(t.text) > 12") or _spoken(
        db, row, "user", "<", "DESC"
    )
