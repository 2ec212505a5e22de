"""`mem redact`: removing a leaked string from everything that mem has stored."""

from __future__ import annotations

import os

from memlib.base import faults, files
from memlib.base.errors import InvalidInputError, StorageError
from memlib.base.record import Record
from memlib.base.text import MARKER, storable
from memlib.code.index.run import rebuild_indexes_holding
from memlib.embed.feed import request_embedding
from memlib.embed.vectors import erase_vectors
from memlib.exchange.domain import ledger
from memlib.facts import table as facts
from memlib.gate import overrides, workflows
from memlib.mail import inbox, roster
from memlib.mail.watches import table as watches
from memlib.memories import table
from memlib.sessions import archive, focus, handoffs
from memlib.store import backups, erasure, redactions
from memlib.store.connection import Connection
from memlib.store.restore import set_aside_files
from memlib.store.workspace import Workspace

LENGTHS = range(6, 20_001)
TEXT_COLUMNS = {
    **table.TEXT_COLUMNS,
    **archive.TEXT_COLUMNS,
    **erasure.TEXT_COLUMNS,
    **ledger.TEXT_COLUMNS,
    **handoffs.TEXT_COLUMNS,
    **focus.TEXT_COLUMNS,
    **facts.TEXT_COLUMNS,
    **inbox.TEXT_COLUMNS,
    **roster.TEXT_COLUMNS,
    **overrides.TEXT_COLUMNS,
    **workflows.TEXT_COLUMNS,
    **watches.TEXT_COLUMNS,
}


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
    rebuild_indexes_holding(workspace, secret)  # last, as it may take long
    return Redacted(places=places, backups=cleaned)


def _clean_backup(workspace: Workspace, path: str, secret: str) -> bool:
    try:
        with backups.opened(workspace.db.path, path) as copy:
            with copy.write():
                places, _ = _remove(copy, secret)
            backups.rewrite(path, copy)
    except StorageError as error:
        workspace.warn(f"the backup {path} could not be cleaned ({error.message}). Delete it")
        return False
    return bool(places)


def _remove(db: Connection, secret: str) -> tuple[int, set[int]]:
    """How many values held it, and the keys of the texts that did."""
    redactions.ban(db, secret)
    spellings = erasure.spellings_of(secret)
    old_keys = table.keys_of_revisions_with(db, spellings)
    erased = erasure.erase(db, TEXT_COLUMNS, spellings)
    table.rederive(db, erased.rows["memories"])
    archive.rederive(db, erased.rows["turns"])
    facts.rederive(db, erased.rows["facts"])
    for index in ("memories_fts", "turns_fts", "facts_fts"):
        db.compact_index(index)
    return erased.places, old_keys | erased.text_keys
