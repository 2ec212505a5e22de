"""Where the history meets what is saved: a memory on the same point replaces a quotation."""

from __future__ import annotations

from collections.abc import Iterable

from memlib.base import times
from memlib.history import tokens
from memlib.history.ranking import Pick
from memlib.memories import reads
from memlib.memories.anchors.about import rows_around
from memlib.memories.model import Memory
from memlib.memories.scopes import visible_scopes
from memlib.memories.standing import ON_THIS_BRANCH
from memlib.search.query import Term
from memlib.store.connection import as_list
from memlib.store.workspace import Workspace

MAX_MEMORIES = 50
SAME_POINT = 0.5  # the share of the memory's words that the passage has
MIN_SHARED_WORDS = 3


def memory_on(workspace: Workspace, pick: Pick, given: Iterable[str]) -> Memory | None:
    """Among the memories that were given, that are about the file, or that name the code."""
    db = workspace.db
    naming = db.column(
        "SELECT rowid FROM memories_fts WHERE memories_fts MATCH ? ORDER BY rowid DESC LIMIT ?",
        (Term(pick.tie.name).expression, MAX_MEMORIES),
    )
    bindings = {
        "rows": as_list([*rows_around(db, pick.tie.path), *naming]),
        "given": as_list(given),
        "scopes": as_list(visible_scopes(workspace)),
        "branch": workspace.checkout and workspace.checkout.branch(),
        "now": times.now(),
    }
    clauses = (
        "WHERE (n IN (SELECT value FROM json_each(:rows)) OR id IN (SELECT value FROM json_each(:given)))"
        f" AND +scope IN (SELECT value FROM json_each(:scopes)) AND {reads.IN_FORCE} AND {ON_THIS_BRANCH}"
        f" ORDER BY updated DESC LIMIT {MAX_MEMORIES}"
    )
    for _, memory in reads.select(workspace, clauses, bindings):
        words = tokens.word_tokens(memory.text)
        is_alike = len(words & pick.words) >= max(SAME_POINT * len(words), MIN_SHARED_WORDS)
        if is_alike or set(memory.source_turns) & set(pick.passage.turn_ids):
            return memory
    return None
