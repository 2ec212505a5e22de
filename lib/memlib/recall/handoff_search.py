"""Finding handoffs by their words.

They are few, so each search scans them and indexes the likeliest in memory. That leaves no index to keep in step with
merges and redactions.
"""

from __future__ import annotations

from contextlib import closing

from memlib.memories.filters import Filters
from memlib.recall.hits import HandoffHit, Hit, Request, hit_fields
from memlib.recall.word_ranking import rank_by_words
from memlib.search.corpus import Corpus
from memlib.search.terms import extra_terms
from memlib.sessions import handoffs
from memlib.store.connection import Connection
from memlib.store.workspace import Workspace

CANDIDATES = 20
PATTERN_CANDIDATES = 1_000  # the latest, since a pattern has no words to choose by
STEM_LETTERS = 4

_SCHEMA = """
CREATE TABLE notes (n INTEGER PRIMARY KEY, text TEXT);
CREATE VIRTUAL TABLE notes_fts USING fts5 (
    text, terms, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
);
"""


def search_handoffs(workspace: Workspace, filters: Filters, request: Request) -> list[Hit]:
    if filters.kinds or filters.tags:  # only memories have these
        return []
    stems = [term.text[:STEM_LETTERS] for term in request.query.terms]
    most = max(request.limit, CANDIDATES if request.regex is None else PATTERN_CANDIDATES)
    # Oldest first, since of equal rows the highest wins.
    found = handoffs.holding_most(workspace, filters, stems, most)[::-1]
    if not found:
        return []
    texts = ["\n".join(handoffs.content_lines(each)) for each in found]
    with closing(Connection(":memory:")) as db:
        with db.write():
            db.run(_SCHEMA)
            db.run_many("INSERT INTO notes VALUES (?, ?)", enumerate(texts))
            db.run_many(
                "INSERT INTO notes_fts (rowid, text, terms) VALUES (?, ?, ?)",
                [(row, text, extra_terms(text)) for row, text in enumerate(texts)],
            )
        ranked, lexical = rank_by_words(Corpus(db, "notes", "1", {}, []), request, request.limit)
    return [
        HandoffHit(
            **handoffs.with_status(workspace, found[each.row]).fields(),
            **hit_fields("handoff", each, lexical.words_in(each.row)),
            text=texts[each.row],
        )
        for each in ranked
    ]
