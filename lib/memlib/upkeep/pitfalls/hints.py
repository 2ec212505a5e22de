"""A file with the words of each sure pitfall, so that the gate opens the database only for those."""

from __future__ import annotations

from memlib.base import files
from memlib.store.database import Database
from memlib.upkeep.pitfalls import tables


def write_hints(db: Database) -> None:
    path = f"{db.path}.pitfalls"
    lines = {" ".join(row.form.clues) for row in tables.select(db, "sure AND memory IS NOT NULL")}
    if lines:
        files.write_atomically(path, "\n".join(sorted(lines)).encode())
    else:
        files.remove(path)
