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
    counts = Counter(
        dict(db.rows("SELECT language, count(*) FROM files WHERE language IS NOT NULL GROUP BY 1"))
    )
    others = db.column("SELECT path FROM files WHERE language IS NULL")
    for name, count in Counter(path.rpartition("/")[2] for path in others).items():
        counts[other_grammar_of(name) or TEXT] += count
    found = [Reading(language=name, files=count, depth=depth_of(name)) for name, count in counts.items()]
    return sorted(found, key=lambda each: (DEPTHS.index(each.depth), -each.files, each.language))
