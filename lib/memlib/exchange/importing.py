"""Importing memories from JSON Lines: all of them, or none."""

from __future__ import annotations

import io
import json
from typing import IO

from memlib.base import coerce, files
from memlib.base.dates import parse_time
from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.progress import progress_bar
from memlib.base.record import Json, Record
from memlib.exchange.jsonl import at_line, read_objects
from memlib.memories import writing
from memlib.memories.content import Cleaner
from memlib.memories.scopes import scope_to_write, scopes_to_read
from memlib.store.workspace import Workspace

BULK_LINES = 1_000
_FIELDS = ("text", "kind", "state", "tags", "when", "about", "pinned", "branch", "expires")
_SPELLINGS = {"tag": "tags", "pin": "pinned"}  # as the flags of `mem add` have them


class Imported(Record):
    added: int
    existing: int


def import_memories(workspace: Workspace, source: str | io.BufferedReader, scope: str | None) -> Imported:
    """A line's own `scope` is kept, unless `scope` is given."""
    name = source if isinstance(source, str) else "standard input"
    # Lines are checked into a scratch file first, so that a slow pipe never holds the database's lock.
    with files.scratch_file(workspace.db.path) as checked:
        with files.open_text(source, name) as file:
            total, named_scopes = _check(workspace, file, name, checked, keep_scopes=not scope)
        if not total:
            return Imported(added=0, existing=0)
        scopes = {named: scope_to_write(workspace, named or scope) for named in named_scopes}
        checked.seek(0)
        existing = 0
        with writing.changing(workspace) as author, progress_bar("Importing", total, "memories") as advance:
            for line in checked:
                fields, named, created = json.loads(line)
                fields["scope"] = scopes[named]
                existing += writing.save(workspace.db, fields, author, action="import", created=created)[1]
                advance(1)
            if total >= BULK_LINES:
                workspace.db.compact_index("memories_fts")
    return Imported(added=total - existing, existing=existing)


def _check(
    workspace: Workspace, file: IO[str], name: str, out: IO[str], *, keep_scopes: bool
) -> tuple[int, set[str]]:
    cleaner, total = Cleaner(workspace), 0
    scopes: dict[str, str] = {}
    for number, record in read_objects(file, name):
        with at_line(name, number):
            fields = cleaner.clean(**_given(record))
            named = coerce.as_text(record.get("scope") or "", "scope") if keep_scopes else ""
            if named not in scopes:
                scopes[named] = _usable_scope(workspace, named)
            created = (
                parse_time(coerce.as_text(record["created"], "created")) if record.get("created") else None
            )
        out.write(json.dumps([fields, scopes[named], created]) + "\n")
        total += 1
    return total, set(scopes.values())


def _given(record: Json) -> Json:
    record = {_SPELLINGS.get(key, key): value for key, value in record.items()}
    if record.get("text") is None:
        raise InvalidInputError("it has no `text`")
    if isinstance(record.get("about"), list):  # as `mem list --jsonl` prints it
        record["about"] = [each.get("target") if isinstance(each, dict) else each for each in record["about"]]
    return {
        field: record[field] for field in _FIELDS if field == "text" or record.get(field) not in (None, "")
    }


def _usable_scope(workspace: Workspace, named: str) -> str:
    try:
        scopes_to_read(workspace, [named] if named else [])
    except NotFoundError:
        workspace.warn(f"{named} is not known here, so its memories go to the current scope")
        return ""
    return named
