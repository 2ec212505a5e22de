"""Learning from use: a prompt after which the agent had to look a memory up becomes a cue of that memory.

The prompt is read from the archive, so it is redacted already, and one that may not be captured teaches nothing.
"""

from __future__ import annotations

from collections import defaultdict

from memlib.embed.feed import request_embedding
from memlib.memories import learned
from memlib.memories.learned import Lookup
from memlib.recall.prompts import is_everyday, parts_of
from memlib.store.database import Database
from memlib.store.workspace import Workspace

MAX_CHARACTERS = 200  # a longer prompt is about several things, and would drown the memory's own text
MIN_TERMS = 2
MAX_OPENED = 2  # for one prompt; an agent that opens more is browsing


def learn_from(workspace: Workspace, session_row: int) -> None:
    """Call it once the session has been captured."""
    db = workspace.db
    session = db.value("SELECT id FROM sessions WHERE n = ? AND state = 'active'", (session_row,))
    if not session or not learned.lookups_of(db, session):
        return
    with db.write():
        lookups = learned.lookups_of(db, session)
        by_prompt: dict[str, list[Lookup]] = defaultdict(list)
        for lookup in lookups:
            prompt = _prompt_before(db, session_row, lookup.started)
            # What is opened under a later prompt may answer that one. A verdict often has to wait for it.
            if lookup.is_right or prompt == _prompt_before(db, session_row, lookup.time):
                by_prompt[prompt].append(lookup)
        for prompt, followed in by_prompt.items():
            for lookup in followed if _can_be_cue(prompt) else ():
                if lookup.is_right or len(followed) <= MAX_OPENED:
                    learned.add(db, lookup.memory, session_row, " ".join(prompt.split()))
        learned.drop_lookups(db, session, [lookup.memory for lookup in lookups])
        request_embedding(workspace)


def _prompt_before(db: Database, session_row: int, time: str) -> str:
    sql = "SELECT text FROM turns WHERE session = ? AND role = 'user' AND time <= ? ORDER BY n DESC LIMIT 1"
    return db.value(sql, (session_row, time)) or ""


def _can_be_cue(prompt: str) -> bool:
    """Not if it could come before any work, as "go ahead" and "fix the tests" could."""
    if len(prompt) > MAX_CHARACTERS or not (parts := parts_of(prompt)):
        return False
    words = [term.text for term in parts[0].query.terms]
    return len(words) >= MIN_TERMS and not all(map(is_everyday, words))
