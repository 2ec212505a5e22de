"""Importing JSON Lines, whether exported records or plain memories: all of them, or none."""

from __future__ import annotations

import io
import json
from typing import IO

from memlib.base import coerce, files
from memlib.base.dates import parse_time
from memlib.base.errors import InvalidInputError, MemError, NotFoundError
from memlib.base.progress import progress_bar
from memlib.base.record import Json
from memlib.base.text import one_line
from memlib.exchange import identities
from memlib.exchange.jsonl import at_line, read_objects
from memlib.exchange.merge import Merged, Staged, staging
from memlib.hosts.callers import in_agent_shell
from memlib.memories import lineage, repositories, table, writes
from memlib.memories.content import Cleaner
from memlib.memories.scopes import scope_to_write, scopes_to_read
from memlib.store.workspace import Workspace

BULK_LINES = 1_000
_FIELDS = ("text", "kind", "state", "tags", "when", "cues", "about", "pinned", "branch", "expires")
_SPELLINGS = {"tag": "tags", "cue": "cues", "pin": "pinned"}  # as the flags of `mem add` have them
_MARKS = {"memory": "revisions", "priority": "position", "turn": "cited_by"}  # of the records with a `text`


class Imported(Merged):
    """What an import did."""


def import_memories(workspace: Workspace, source: str | io.BufferedReader, scope: str | None) -> Imported:
    """A line's own `scope` is kept, unless `scope` is given."""
    name, db = source if isinstance(source, str) else "standard input", workspace.db
    # Lines are checked into scratch files first, so that a slow pipe never holds the database's lock.
    with files.scratch_file(db.path) as checked, staging(workspace) as staged:
        with files.open_text(source, name) as file:
            total, named_scopes = _check(workspace, file, name, checked, staged, keep_scopes=not scope)
        if not total + staged.total:
            return Imported(**staged.counts)
        scopes = {named: scope_to_write(workspace, named or scope) for named in named_scopes}
        if scope:
            staged.scopes = dict.fromkeys(staged.scopes, scope_to_write(workspace, scope))
        checked.seek(0)
        with writes.changing(workspace) as author, progress_bar("Importing", total, "memories") as advance:
            _claim_unnamed(workspace, staged)
            staged.store()
            _leave_purging_to_a_person(workspace, staged.doomed)
            for memory_id in sorted(staged.shortcuts):
                _hold(workspace, memory_id, author)
            for line in checked:
                fields, named, created = json.loads(line)
                fields["scope"] = scopes[named]
                if fields.get("state") == "active":  # the default, and no way round the user's approval
                    del fields["state"]
                memory_id, existing = writes.save(db, fields, author, action="import", created=created)
                if fields.get("kind") == "behavior" and not existing and "state" not in fields:
                    _hold(workspace, memory_id, author)
                staged.counts["existing" if existing else "added"] += 1
                advance(1)
            if staged.counts["added"] >= BULK_LINES:
                db.compact_index("memories_fts")
        staged.erase()
        return Imported(**staged.counts)


def _hold(workspace: Workspace, memory_id: str, author: str) -> None:
    """Anyone may have written the file, so its word that a shortcut was approved counts for nothing."""
    if table.hold_shortcuts(workspace.db, memory_id, "import", author):
        workspace.warn(f"{memory_id} excuses a shortcut, so it waits for `mem confirm {memory_id}`")


def _leave_purging_to_a_person(workspace: Workspace, doomed: list[str]) -> None:
    """An agent may be handed any file, and nothing in `mem import` warns that it erases for good."""
    if doomed and (workspace.author == "agent" or in_agent_shell(workspace.env)):
        raise MemError(
            f"this file would purge {one_line(', '.join(doomed), 200)}, so nothing was imported",
            "If that is wanted, the user must import it in a terminal of their own.",
            code="needs_person",
        )


def _claim_unnamed(workspace: Workspace, staged: Staged) -> None:
    """A repository with no commit and no remote has no identity. If a file has just one, it is this one."""
    unnamed = [each for each in staged.repositories.values() if not each["remotes"] and not each["roots"]]
    if len(unnamed) == 1 and workspace.checkout:
        [theirs] = unnamed
        if staged.scopes.get(theirs["id"]) == "" and not identities.known_as(workspace.db, theirs["id"]):
            repositories.adopt(workspace.db, theirs, scope_to_write(workspace, "repo"))
            workspace.warn(f"{theirs['name']} had no commit or remote, so it is taken to be this repository")


def _is_record(line: Json) -> bool:
    """Other tools' lines have a `type` too, and so do the hits of `mem ask`."""
    kind = str(line.get("type") or "").strip().lower()
    return bool(kind) and ("text" not in line or _MARKS.get(kind) in line)


def _check(
    workspace: Workspace, file: IO[str], name: str, out: IO[str], staged: Staged, *, keep_scopes: bool
) -> tuple[int, set[str]]:
    cleaner, total = Cleaner(workspace), 0
    scopes: dict[str, str] = {}
    for number, record in read_objects(file, name):
        with at_line(name, number):
            if _is_record(record):
                staged.add(record, (name, number))
                continue
            if "id" in record and lineage.is_purged(workspace.db, ascii(record["id"])[1:-1]):
                staged.counts["skipped"] += 1  # from a listing made before the purge
                continue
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
