"""A page of the memories that pass a filter. Unlike a search, it guesses nothing, so all of them can be acted on."""

from __future__ import annotations

import re
from itertools import islice

from memlib.base.errors import InvalidInputError
from memlib.base.record import Record
from memlib.base.text import storable
from memlib.memories import reads
from memlib.memories.anchors.suspects import stale_among
from memlib.memories.anchors.worktree import Worktree
from memlib.memories.model import Memory
from memlib.search.corpus import Corpus
from memlib.store.database import Database
from memlib.store.workspace import Workspace

MAX_COUNTED = 10_000
MAX_WORDS, MAX_CHARACTERS = 50, 1_000


class Listing(Record):
    memories: list[Memory]
    has_more: bool
    total: int | None  # None if they are too many to count, or stale ones on later pages


def with_words(corpus: Corpus, text: str) -> Corpus:
    """Each word must be part of the text, a tag, a trigger, a cue or an anchor, or be the id."""
    words = list(dict.fromkeys(storable(text).split()))
    if len(words) > MAX_WORDS or len(text) > MAX_CHARACTERS:
        raise InvalidInputError(f"a filter takes at most {MAX_WORDS} words and {MAX_CHARACTERS:,} characters")
    tests, bindings = [], dict(corpus.bindings)
    for number, word in enumerate(words):
        name = f"word{number}"
        if word.isascii():
            bindings[name] = "%" + re.sub(r"([%_\\])", r"\\\1", word) + "%"
            holds = f"LIKE :{name} ESCAPE '\\'"
        else:  # LIKE ignores the case of ASCII letters only
            bindings[name] = "*" + "".join(map(_in_either_case, word)) + "*"
            holds = f"GLOB :{name}"
        bindings[f"{name}_id"] = word.lower()
        tests.append(f"(t.text {holds} OR t.terms {holds} OR t.id = :{name}_id)")
    return corpus._replace(condition=" AND ".join([*tests, corpus.condition]), bindings=bindings)


def _in_either_case(letter: str) -> str:
    other = letter.swapcase()
    if other != letter and len(other) == 1:
        return f"[{letter}{other}]"
    return f"[{letter}]" if letter in "*?[" else letter


def page_of(workspace: Workspace, corpus: Corpus, offset: int, limit: int) -> Listing:
    """Pinned memories first, then the most recently changed."""
    # From the newest row down, few later rows displace those in hand.
    rows = workspace.db.column(
        f"SELECT n FROM (SELECT n, pinned, updated, sequence FROM memories t NOT INDEXED WHERE {corpus.condition}"
        " ORDER BY n DESC LIMIT -1) ORDER BY pinned DESC, updated DESC, sequence DESC LIMIT :most",
        corpus.bindings | {"most": max(MAX_COUNTED, offset + limit) + 1},
    )
    shown = rows[offset : offset + limit]
    found = reads.by_rows(workspace, shown)
    return Listing(
        memories=[found[row] for row in shown if row in found],
        has_more=len(rows) > offset + limit,
        total=len(rows) if len(rows) <= MAX_COUNTED else None,
    )


def stale_page_of(workspace: Workspace, corpus: Corpus, offset: int, limit: int) -> Listing:
    """File by file. Only as many are checked as the page needs."""
    found, end = [], offset + limit
    if workspace.checkout:
        found = list(islice(stale_among(workspace, corpus, Worktree(workspace, workspace.checkout)), end + 1))
    has_more = len(found) > end
    return Listing(memories=found[offset:end], has_more=has_more, total=None if has_more else len(found))


def last_change(db: Database) -> int:
    return int(db.value("SELECT max(sequence) FROM memories") or 0)


def changed_since(db: Database, change: int) -> set[str]:
    return set(db.column("SELECT coalesce(stands_for, id) FROM memories WHERE sequence > ?", (change,)))
