"""`mem redact`: removing a leaked string, or all that the rules catch, from everything that mem has stored."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from functools import partial

from memlib.base import faults, files
from memlib.base.errors import InvalidInputError, MemError, StorageError
from memlib.base.ids import text_key
from memlib.base.record import Record
from memlib.base.text import MARKER, storable
from memlib.code.index.cards import erase_old_cards
from memlib.code.index.run import clean_indexes, indexes_holding
from memlib.embed.feed import request_embedding
from memlib.embed.vectors import erase_vectors
from memlib.facts import table as facts
from memlib.gate.rules.layers import MAX_FILE_CHARACTERS, rule_files
from memlib.memories import cues, table
from memlib.sessions import archive
from memlib.store import backups, erasure, redactions
from memlib.store.connection import Connection
from memlib.store.erasure import Clean, Leak
from memlib.store.redactions import LENGTHS, Redactor
from memlib.store.restore import set_aside_files
from memlib.store.workspace import Workspace
from memlib.upkeep.pitfalls.hints import write_hints

_REDERIVE = {"memories": table.rederive, "turns": archive.rederive, "facts": facts.rederive}
_SHORTEST_START = 8


class Redacted(Record):
    places: int  # in the database
    backups: list[str]  # those that held it, and no longer do


class Finding(Record):
    """Where secrets are, and never what they are."""

    table: str
    id: str | None  # of the row; for a revision, of its memory
    columns: list[str]
    kinds: list[str]


class Scanned(Record):
    findings: list[Finding]  # in the database
    backups: list[str]  # this and the next are files that hold any
    indexes: list[str]
    removed: bool


def redact_everywhere(workspace: Workspace, secret: str) -> Redacted:
    secret = storable(secret).strip()
    if len(secret) not in LENGTHS or secret.lower() in MARKER:
        raise InvalidInputError(f"give the whole secret: from {LENGTHS[0]} to {LENGTHS[-1]:,} characters")
    with workspace.db.write():  # first, so that nothing written meanwhile holds it
        for spelling in erasure.spellings_of(secret):
            redactions.ban(workspace.db, spelling)
    done = _remove_everywhere(workspace, partial(_without_string, Redactor(workspace.db), secret))
    return Redacted(places=sum(len(each.columns) for each in done.findings), backups=done.backups)


def _without_string(redactor: Redactor, secret: str, text: str) -> tuple[str, list[str]]:
    """Also without its start, where a topic or a line of the log was cut in the middle of it."""
    text, kinds = redactor.redact_banned(text)
    start = secret[:_SHORTEST_START]
    if start in text and "…" in text:
        pieces = text.split("…")
        for at, piece in enumerate(pieces[:-1]):
            place = piece.find(start, max(len(piece) - len(secret), 0))
            if place >= 0 and secret.startswith(piece[place:]):
                pieces[at], kinds = piece[:place] + MARKER, kinds or ["start of the string"]
        text = "…".join(pieces)
    return text, kinds


def scan(workspace: Workspace, *, remove: bool) -> Scanned:
    """A find is removed where it stands and is not banned, since a password may be an everyday word."""
    db = workspace.db
    clean = Redactor(db).redact
    if remove:
        redactions.note_scan(db)
        return _remove_everywhere(workspace, clean)
    _warn_of_rule_files(workspace, clean)
    return Scanned(
        findings=[_finding(leak) for leak in erasure.find_leaks(db, clean)],
        backups=_backups_holding(workspace, clean, remove=False),
        indexes=_indexes_holding(workspace, clean),
        removed=False,
    )


def carry_out_received(workspace: Workspace) -> None:
    """Remove here what was redacted in the stores that this one syncs with."""
    if due := redactions.due(workspace.db):
        redactor = Redactor(workspace.db)
        _remove_everywhere(workspace, redactor.redact if due["scans"] else redactor.redact_banned)
        redactions.carried_out(workspace.db, due)


def _remove_everywhere(workspace: Workspace, clean: Clean) -> Scanned:
    db = workspace.db
    leaks = list(erasure.find_leaks(db, clean))
    with db.write():
        _erase(db, leaks, clean)
        request_embedding(workspace)
    if not db.scrub():
        workspace.warn(
            "old pages stay in the database's log until other sessions finish reading; run this again then"
        )
    erase_vectors(
        workspace, {key for leak in leaks for key in _text_keys(leak, clean)} | cues.outdated_keys(db)
    )
    files.remove(*files.listing(os.path.join(workspace.paths.cache, "history")))  # it is rebuilt at will
    write_hints(db)
    cleaned = _backups_holding(workspace, clean, remove=True)
    for path in (faults.log_path(workspace.paths), faults.log_path(workspace.paths) + ".old"):
        if os.path.exists(path):
            with open(path, encoding="utf-8", errors="replace") as log:
                files.write_atomically(path, clean(log.read())[0].encode())
    for path in set_aside_files(db.path):
        workspace.warn(f"{path} cannot be cleaned, and may hold it. Delete that file")
    _warn_of_rule_files(workspace, clean)
    indexes = _indexes_holding(workspace, clean)  # last, as rebuilding may take long
    erase_old_cards(workspace, clean_indexes(workspace, indexes))
    return Scanned(findings=list(map(_finding, leaks)), backups=cleaned, indexes=indexes, removed=True)


def _warn_of_rule_files(workspace: Workspace, clean: Clean) -> None:
    """They are not changed, since a rule with a marker in its pattern would guard something else."""
    for path in rule_files(workspace).values():
        with suppress(MemError, OSError):
            if clean(files.read_text(path, MAX_FILE_CHARACTERS))[1]:
                workspace.warn(f"{path} holds a secret, and mem does not change rules. Edit that file")


def _erase(db: Connection, leaks: list[Leak], clean: Clean) -> None:
    for row in (leak.row for leak in leaks if leak.table == "turns" and "text" in leak.kinds):
        archive.clean_title(db, row["session"], row["text"], clean(row["text"])[0])
    for leak in leaks:
        erasure.erase(db, leak, clean)
    for name, rederive in _REDERIVE.items():
        rows = [leak.row["n"] for leak in leaks if leak.table == name]
        rederive(db, [n for n in rows if db.value(f"SELECT 1 FROM {name} WHERE n = ?", (n,))])
        db.compact_index(f"{name}_fts")


def _text_keys(leak: Leak, clean: Clean) -> set[int]:
    """Under which the row's tainted texts may have vectors."""
    if leak.table == "revisions":
        content = json.loads(leak.row["content"])
        return {text_key(text) for text in [content["text"], *content["when"]] if clean(text)[0] != text}
    return {leak.row["text_key"]} if leak.row.get("text_key") else set()


def _finding(leak: Leak) -> Finding:
    kinds = dict.fromkeys(kind for found in leak.kinds.values() for kind in found)
    name = leak.row.get("memory" if leak.table == "revisions" else "id")
    return Finding(table=leak.table, id=name and str(name), columns=list(leak.kinds), kinds=list(kinds))


def _indexes_holding(workspace: Workspace, clean: Clean) -> list[str]:
    return indexes_holding(workspace, lambda text: bool(clean(text)[1]))


def _backups_holding(workspace: Workspace, clean: Clean, *, remove: bool) -> list[str]:
    with backups.backup_lock(workspace.db.path):
        paths = [each.path for each in backups.list_backups(workspace.db.path)]
        return [path for path in paths if _search_backup(workspace, path, clean, remove=remove)]


def _search_backup(workspace: Workspace, path: str, clean: Clean, *, remove: bool) -> bool:
    try:
        with backups.opened(workspace.db.path, path) as copy:
            leaks = list(erasure.find_leaks(copy, clean))
            if remove:
                with copy.write():
                    redactions.copy_bans(workspace.db, copy)  # so that they still hold after a restore
                    _erase(copy, leaks, clean)
                backups.rewrite(path, copy)
    except StorageError as error:
        workspace.warn(f"the backup {path} could not be cleaned ({error.message}). Delete it")
        return False
    return bool(leaks)
