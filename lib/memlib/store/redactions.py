"""Strings that `mem redact` removed, which must stay out of whatever is stored later, here and in synced stores."""

from __future__ import annotations

import os
from typing import Any

from memlib.base.errors import InvalidInputError
from memlib.base.hashing import blake2b
from memlib.base.record import Json
from memlib.base.secrets import redact
from memlib.base.text import MARKER
from memlib.store import meta
from memlib.store.connection import Connection
from memlib.store.private_spans import without_private

LENGTHS = range(6, 20_001)
_MAX_SPELLING_CHARACTERS = 12 * LENGTHS[-1]  # with every character escaped
_HASH_BYTES = 16
_BANS = "SELECT digest, salt, cue, length FROM redactions ORDER BY length DESC"
_BANNED = "string given to `mem redact`"
_SCANS = "redaction scans"  # an id for each `mem redact --scan --remove`, made here or in a synced store
_DUE = "redactions due"  # how many of each kind came from another store and are not yet carried out
_CUE_LENGTH = 2  # kept in the clear, so that only a few places in a text need hashing


def _digest(text: str, salt: bytes) -> bytes:
    return blake2b(text.encode(errors="replace"), salt=salt, digest_size=_HASH_BYTES).digest()


def ban(db: Connection, secret: str) -> None:
    if Redactor(db).without_banned(secret) != MARKER:
        salt = os.urandom(_HASH_BYTES)
        db.run(
            "INSERT INTO redactions VALUES (?, ?, ?, ?)",
            (_digest(secret, salt), salt, secret[:_CUE_LENGTH], len(secret)),
        )


def copy_bans(origin: Connection, target: Connection) -> None:
    target.run_many("INSERT OR IGNORE INTO redactions VALUES (?, ?, ?, ?)", origin.rows(_BANS))


def note_scan(db: Connection) -> None:
    with db.write():
        meta.put(db, _SCANS, [*(meta.get(db, _SCANS) or []), os.urandom(8).hex()])


def to_share(db: Connection) -> Json:
    """What another store needs in order to remove the same. It holds no secret."""
    bans = [[digest.hex(), salt.hex(), cue, length] for digest, salt, cue, length in db.rows(_BANS)]
    return {"bans": bans, "scans": meta.get(db, _SCANS) or []}


def receive(db: Connection, shared: Any) -> None:
    """Take in another store's `to_share`. What is new is `due` until it is `carried_out`."""
    bans, scans = _checked(shared)
    known = to_share(db)
    news = {
        "bans": len({ban[0].hex() for ban in bans} - {ban[0] for ban in known["bans"]}),
        "scans": len(scans - set(known["scans"])),
    }
    if any(news.values()):
        with db.write():
            db.run_many("INSERT OR IGNORE INTO redactions VALUES (?, ?, ?, ?)", bans)
            meta.put(db, _SCANS, sorted(scans.union(meta.get(db, _SCANS) or [])))
            meta.put(db, _DUE, {kind: count + due(db).get(kind, 0) for kind, count in news.items()})


def due(db: Connection) -> dict[str, int]:
    return meta.get(db, _DUE) or {}


def carried_out(db: Connection, done: dict[str, int]) -> None:
    with db.write():
        if due(db) == done:  # or else more came meanwhile
            meta.put(db, _DUE, {})


def _checked(shared: Any) -> tuple[list[tuple[bytes, bytes, str, int]], set[str]]:
    try:
        bans = [(bytes.fromhex(a), bytes.fromhex(b), cue, length) for a, b, cue, length in shared["bans"]]
        scans = {bytes.fromhex(scan).hex() for scan in shared["scans"]}
        is_sound = all(
            len(digest) == len(salt) == _HASH_BYTES
            and len(str.encode(cue).decode()) == _CUE_LENGTH
            and isinstance(length, int)
            and LENGTHS[0] <= length <= _MAX_SPELLING_CHARACTERS
            for digest, salt, cue, length in bans
        )
    except (ValueError, LookupError, TypeError):
        is_sound = False
    if not is_sound:
        raise InvalidInputError("the list of redactions that was sent is damaged")
    return bans, scans


class Redactor:
    def __init__(self, db: Connection | None) -> None:
        """Without a database, it knows the forms of secrets but no string that was banned."""
        self._banned = [] if db is None else db.rows(_BANS)

    def redact(self, text: str, *, keep_lines: bool = False) -> tuple[str, list[str]]:
        """`text` without secrets, and what kinds of secret there were. `keep_lines` moves no line."""
        public = without_private(text, keep_lines=keep_lines)
        allowed = self.without_banned(public, keep_lines=keep_lines)
        cleaned, found = redact(allowed, keep_lines=keep_lines)
        if public != text:
            found = [*found, "<private> span"]
        return cleaned, found if allowed == public else [*found, _BANNED]

    def redact_banned(self, text: str) -> tuple[str, list[str]]:
        allowed = self.without_banned(text)
        return allowed, [] if allowed == text else [_BANNED]

    def without_banned(self, text: str, *, keep_lines: bool = False) -> str:
        for digest, salt, cue, length in self._banned:
            place = text.find(cue)
            while place >= 0:
                found = text[place : place + length]
                if _digest(found, salt) == digest:
                    line_ends = "\n" * found.count("\n") if keep_lines else ""
                    text = text.replace(found, MARKER + line_ends)
                place = text.find(cue, place + 1)
        return text
