"""`mem redact`: removing a leaked string from everything that mem has stored."""

from __future__ import annotations

import json
import os
from contextlib import closing
from functools import partial, reduce
from typing import Any

from memlib.base import faults, files
from memlib.base.errors import InvalidInputError, StorageError
from memlib.base.record import Record
from memlib.base.redaction import MARKER
from memlib.base.text import storable
from memlib.embed.feed import request_embedding
from memlib.embed.vectors import erase_vectors
from memlib.facts import table as facts
from memlib.gate import overrides, workflows
from memlib.mail import inbox, roster
from memlib.mail.watches import table as watches
from memlib.memories import table
from memlib.sessions import archive, focus, handoffs
from memlib.store import backups, redactions
from memlib.store.connection import Connection
from memlib.store.restore import set_aside_files
from memlib.store.workspace import Workspace
from memlib.upkeep.distill import tables as upkeep

LENGTHS = range(6, 20_001)
TEXT_COLUMNS = {
    "memories": ("text", "tags", "triggers", "anchors"),
    "revisions": ("content",),
    "turns": ("text", "output", "speaker", "files"),
    "sessions": ("title",),
    "activity": ("reason",),
    "jobs": ("error",),
    "domain_rules": ("origin", "uri"),
    **handoffs.TEXT_COLUMNS,
    **focus.TEXT_COLUMNS,
    **facts.TEXT_COLUMNS,
    **upkeep.TEXT_COLUMNS,
    **inbox.TEXT_COLUMNS,
    **roster.TEXT_COLUMNS,
    **overrides.TEXT_COLUMNS,
    **workflows.TEXT_COLUMNS,
    **watches.TEXT_COLUMNS,
}
JSON_COLUMNS = ("data", "steps", "tags", "triggers", "anchors", "content", "files", "decisions", "next")
STRUCTURAL_KEYS = ("scope", "state", "kind", "expires")


class Redacted(Record):
    places: int  # in the database
    backups: list[str]  # those that held it, and no longer do


def redact_everywhere(workspace: Workspace, secret: str) -> Redacted:
    secret = storable(secret).strip()
    if len(secret) not in LENGTHS or secret in MARKER:
        raise InvalidInputError(f"give the whole secret: from {LENGTHS[0]} to {LENGTHS[-1]:,} characters")
    db = workspace.db
    with db.write():
        places, old_keys = _remove(db, secret)
        request_embedding(workspace)
    if not db.scrub():
        workspace.warn(
            "old pages stay in the database's log until other sessions finish reading; run this again then"
        )
    erase_vectors(workspace, old_keys)
    with backups.backup_lock(db.path):
        cleaned = [
            each.path for each in backups.list_backups(db.path) if _clean_backup(workspace, each.path, secret)
        ]
    for path in (faults.log_path(workspace.paths), faults.log_path(workspace.paths) + ".old"):
        if os.path.exists(path):
            with open(path, "rb") as log:
                files.write_atomically(path, log.read().replace(secret.encode(), MARKER.encode()))
    for path in set_aside_files(db.path):
        workspace.warn(f"{path} cannot be cleaned, and may hold it. Delete that file")
    return Redacted(places=places, backups=cleaned)


def _clean_backup(workspace: Workspace, path: str, secret: str) -> bool:
    try:
        with closing(Connection(path)) as copy:
            with copy.write():
                places, _ = _remove(copy, secret)
            copy.scrub()
    except StorageError as error:
        workspace.warn(f"the backup {path} could not be cleaned ({error.message}). Delete it")
        return False
    return bool(places)


def _remove(db: Connection, secret: str) -> tuple[int, set[int]]:
    """How many values held it, and the keys of the texts that did."""
    redactions.ban(db, secret)
    # A tag is kept in lower case, and inside JSON a text is spelt with escapes.
    cases = (secret, secret.lower())
    escaped = [
        json.dumps(each, ensure_ascii=only_ascii)[1:-1] for each in cases for only_ascii in (True, False)
    ]
    spellings = list(dict.fromkeys([*cases, *escaped]))
    db.raw.create_scalar_function("without_secret", partial(_without, spellings), 2)
    present = set(db.column("SELECT name FROM sqlite_schema"))  # an older backup has fewer tables
    old_keys = table.keys_of_revisions_with(db, spellings)
    changed: dict[str, set[int]] = {"memories": set(), "turns": set(), "facts": set()}
    places = 0
    for name in present & TEXT_COLUMNS.keys():
        for column in TEXT_COLUMNS[name]:
            holds = " OR ".join(f"instr({column}, ?)" for _ in spellings)
            cleaned = f"without_secret({column}, {column in JSON_COLUMNS})"
            rows = db.rows(
                f"UPDATE {name} SET {column} = {cleaned} WHERE ({holds}) AND {column} != {cleaned}"
                f" RETURNING {'n, text_key' if name in changed else '0, 0'}",
                spellings,
            )
            places += len(rows)
            if name in changed:
                changed[name].update(n for n, _ in rows)
                old_keys.update(key for _, key in rows if key)
    table.rederive(db, changed["memories"])
    archive.rederive(db, changed["turns"])
    facts.rederive(db, changed["facts"])
    for index in ("memories_fts", "turns_fts", "facts_fts"):
        db.compact_index(index)
    return places, old_keys


def _without(spellings: list[str], stored: Any, is_json: Any) -> Any:
    """JSON is cleaned value by value, so that a string such as "pinned" cannot break its structure."""

    def clean(value: Any) -> Any:
        if isinstance(value, str):
            return reduce(lambda text, spelling: text.replace(spelling, MARKER), spellings, value)
        if isinstance(value, dict):
            return {key: item if key in STRUCTURAL_KEYS else clean(item) for key, item in value.items()}
        return [clean(item) for item in value] if isinstance(value, list) else value

    if not is_json or stored is None:
        return clean(stored)
    parsed = json.loads(stored)
    return stored if clean(parsed) == parsed else json.dumps(clean(parsed), ensure_ascii=False)
