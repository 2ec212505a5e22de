"""Working out again the search terms that an older release stored. A migration says which rows have them.

A large archive takes longer than a hook may, so it is done in slices, the newest rows first.
"""

from __future__ import annotations

import time

from memlib.base.record import Json
from memlib.facts import table as facts
from memlib.memories import table as memories
from memlib.search.stems import stem_terms
from memlib.sessions import archive
from memlib.store import meta
from memlib.store.workspace import Workspace

SLICE_SECONDS = 1.0
BATCH_ROWS = 200
_REDERIVE = {"memories": memories.rederive, "facts": facts.rederive, "turns": archive.rederive}


def run_job(workspace: Workspace, settings: Json) -> bool:
    """Do one slice, and say whether all is done."""
    db, end = workspace.db, time.monotonic() + SLICE_SECONDS
    while time.monotonic() < end:
        with db.write():
            last_rows = meta.get(db, meta.OUTDATED_TERMS) or {}
            if not (table := next((name for name in _REDERIVE if last_rows.get(name)), None)):
                meta.put(db, meta.OUTDATED_TERMS, None)
                return True
            rows = db.rows(
                f"SELECT n, text, terms FROM {table} WHERE n <= ? ORDER BY n DESC LIMIT {BATCH_ROWS}",
                (last_rows[table],),
            )
            _REDERIVE[table](
                db, [n for n, text, terms in rows if not (text + terms).isascii() or stem_terms(text)]
            )
            meta.put(db, meta.OUTDATED_TERMS, last_rows | {table: rows[-1][0] - 1 if rows else 0})
    return False
