"""Copies of anchored code. They show a change that git never saw, and spare hooks a search of its history."""

from __future__ import annotations

from memlib.base.hashing import blake2b
from memlib.base.record import Json
from memlib.memories.anchors.drift.model import Code
from memlib.store.database import Database

MAX_CHARACTERS = 200_000


def _key(anchor: Json) -> str:
    """A fingerprint leaves out the symbol's name, so twins share one."""
    named = f"{anchor['target']} {anchor.get('fingerprint')}"
    return blake2b(named.encode(errors="replace"), digest_size=12).hexdigest()


def kept_code(db: Database, anchor: Json) -> Code | None:
    rows = db.rows("SELECT code, line FROM kept_code WHERE key = ?", (_key(anchor),))
    return Code(*rows[0]) if rows else None


def keep(db: Database, memory_id: str, anchor: Json, code: Code) -> None:
    """`code` must be redacted. It goes when the last memory that uses it is purged."""
    if len(code.text) > MAX_CHARACTERS:
        return
    with db.write():
        if db.value("SELECT 1 FROM memories WHERE id = ?", (memory_id,)):
            db.run("INSERT OR IGNORE INTO kept_code VALUES (?, ?, ?)", (_key(anchor), *code))
            db.run("INSERT OR IGNORE INTO kept_code_uses VALUES (?, ?)", (memory_id, _key(anchor)))
