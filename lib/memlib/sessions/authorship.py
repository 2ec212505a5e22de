"""The edits in the archive that wrote a file or a line, and the requests behind them."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import islice

from memlib.base.record import Record
from memlib.hosts.edits import Edit, edits_in
from memlib.sessions.model import Turn
from memlib.sessions.reads import select_turns
from memlib.store.connection import as_list
from memlib.store.database import Database

MAX_EDITS = 5
MIN_PART_CHARACTERS = 4


class Authorship(Record):
    session: str
    host: str
    request: Turn | None  # what the user had last asked
    edit: Turn
    explanation: Turn | None  # what the agent said next


def _squeezed(text: str) -> str:
    """Without what a formatter may since have changed."""
    return "".join(text.replace("'", '"').split())


def _edits(call: Turn) -> list[Edit]:
    try:
        edits = list(edits_in(json.loads(call.text)))
    except (ValueError, RecursionError):
        edits = list(edits_in(call.text))
    if edits:
        return edits
    # Its arguments were too long to keep whole, or mem does not know the tool.
    return [Edit("", None, call.text.replace("\\n", "\n").replace("\\t", "").replace('\\"', '"'))]


def _wrote(call: Turn, lines: Sequence[str], *, removed: bool = False) -> bool:
    """Whether it added any of the lines, rather than only having them as context."""
    edits = _edits(call)
    before = _squeezed("".join(each.old or "" for each in edits))
    after = _squeezed("".join(each.new for each in edits))
    if removed:
        return any(before.count(line) > after.count(line) for line in map(_squeezed, lines))
    # An edit may replace only part of a line.
    parts = [_squeezed(each.new) for each in edits if each.old and "\n" not in each.new]
    parts = [part for part in parts if len(part) >= MIN_PART_CHARACTERS and part not in before]
    return any(
        after.count(line) > before.count(line) or any(part in line for part in parts)
        for line in filter(None, map(_squeezed, lines))
    )


def edits_of(
    db: Database,
    scopes: Sequence[str],
    paths: Sequence[str],
    lines: Sequence[str],
    until: str,
    *,
    removed: bool = False,
) -> list[Authorship]:
    """The latest edit of each session that wrote, or `removed`, any of `lines`; with none, that changed the file."""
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
            if edit.session not in seen and (not lines or _wrote(edit, lines, removed=removed)):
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
