"""Strings that `mem redact` removed, which must stay out of whatever is stored later."""

from __future__ import annotations

import os

from memlib.base.hashing import blake2b
from memlib.base.secrets import redact
from memlib.base.text import MARKER
from memlib.store.connection import Connection
from memlib.store.private_spans import without_private

_CUE_LENGTH = 2  # kept in the clear, so that only a few places in a text need hashing


def _digest(text: str, salt: bytes) -> bytes:
    return blake2b(text.encode(errors="replace"), salt=salt, digest_size=16).digest()


def ban(db: Connection, secret: str) -> None:
    if Redactor(db).without_banned(secret) != MARKER:
        salt = os.urandom(16)
        db.run(
            "INSERT INTO redactions VALUES (?, ?, ?, ?)",
            (_digest(secret, salt), salt, secret[:_CUE_LENGTH], len(secret)),
        )


class Redactor:
    def __init__(self, db: Connection) -> None:
        self._banned = db.rows("SELECT digest, salt, cue, length FROM redactions ORDER BY length DESC")

    def redact(self, text: str, *, keep_lines: bool = False) -> tuple[str, list[str]]:
        """`text` without secrets, and what kinds of secret there were. `keep_lines` moves no line."""
        public = without_private(text, keep_lines=keep_lines)
        allowed = self.without_banned(public, keep_lines=keep_lines)
        cleaned, found = redact(allowed, keep_lines=keep_lines)
        if public != text:
            found = [*found, "<private> span"]
        return cleaned, found if allowed == public else [*found, "string given to `mem redact`"]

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
