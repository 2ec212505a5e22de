"""The languages in an index, and how deeply mem reads each."""

from __future__ import annotations

from collections import Counter

from memlib.base.record import Record
from memlib.code.languages.detection import DEPTHS, TEXT, depth_of, other_grammar_of
from memlib.store.connection import Connection


class Reading(Record):
    language: str
    files: int
    depth: str  # graph, definitions, keys, syntax or text


def readings(db: Connection) -> list[Reading]:
    """The deepest first, and then the commonest."""
    files = db.rows("SELECT path, language FROM files ORDER BY path")
    counts = Counter(language or other_grammar_of(path) or TEXT for path, language in files)
    found = [
        Reading(language=name, files=count, depth=depth_of(name)) for name, count in counts.most_common()
    ]
    return sorted(found, key=lambda each: DEPTHS.index(each.depth))
