"""The recalls that a session has made, and whether one covers a write."""

from __future__ import annotations

import json
import time
import zlib
from collections.abc import Iterable

from memlib.gate import subjects
from memlib.hosts.actions import Action
from memlib.store import visits
from memlib.store.database import Database
from memlib.store.workspace import Workspace

RECALLS = "gate recall"
KEPT = 20
MIN_SHARED_WORDS = 2
MIN_SHARE = 0.3  # of the query's words, so that a query cannot cover everything by being long


def _keys(words: Iterable[str]) -> set[int]:
    """Checksums, so that this state holds no text for `mem redact` to miss."""
    return {zlib.crc32(word.removesuffix("s").encode()) for word in words}


def note_recall(db: Database, listener: str, query: str) -> None:
    made = json.dumps([round(time.time(), 3), sorted(_keys(subjects.words_of(query)))])
    with db.write():
        latest = sorted([*visits.told(db, listener, RECALLS), made])[-KEPT:]
        visits.untell(db, listener, RECALLS)
        visits.tell(db, listener, RECALLS, latest)


def covering(workspace: Workspace, listener: str, action: Action) -> str | None:
    """`recent` or `relevant`, if the listener has made such a recall."""
    config, now = workspace.config, time.time()
    made = [json.loads(each) for each in visits.told(workspace.db, listener, RECALLS)]
    if any(abs(now - when) < config.number("gate.recent_seconds") for when, _ in made):
        return "recent"
    if not (
        queries := [
            set(keys) for when, keys in made if abs(now - when) < config.number("gate.relevant_seconds")
        ]
    ):
        return None
    subject, named = _keys(subjects.subject_of(action)), _keys(subjects.file_words(action))
    return "relevant" if any(_is_relevant(query, subject, named) for query in queries) else None


def _is_relevant(query: set[int], subject: set[int], named: set[int]) -> bool:
    """A file's name alone is not enough, unless the write has no other words."""
    shared = query & subject
    enough = max(min(MIN_SHARED_WORDS, len(subject)), MIN_SHARE * len(query), 1)
    return len(shared) >= enough and (subject == named or not shared <= named)
