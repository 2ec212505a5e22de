"""Hiding a conversation, bringing it back, or erasing it. Its sub-agents' conversations go with it."""

from __future__ import annotations

from memlib.base.errors import InvalidInputError
from memlib.embed.feed import request_embedding
from memlib.embed.vectors import erase_vectors
from memlib.memories import cues, learned
from memlib.sessions.model import Session
from memlib.sessions.reads import find_session
from memlib.store import activity
from memlib.store.connection import as_list
from memlib.store.database import Database
from memlib.store.workspace import Workspace

_FAMILY = """
WITH RECURSIVE family (n, id, host) AS (
    SELECT n, id, host FROM sessions WHERE n = ?
    UNION SELECT s.n, s.id, s.host FROM family f JOIN sessions s ON s.parent = f.id AND s.host = f.host
) SELECT n FROM family
"""
_IN_LIST = "IN (SELECT value FROM json_each(?))"


def set_state(workspace: Workspace, name: str, state: str) -> Session:
    db = workspace.db
    row, session = find_session(workspace, name)
    if session.state == "purged" and state != "purged":
        raise InvalidInputError(f"the session {session.id} was purged")
    rows = db.column(_FAMILY, (row,))
    family = as_list(rows)
    with db.write():
        db.run(f"UPDATE sessions SET state = ? WHERE state != 'purged' AND n {_IN_LIST}", (state, family))
        if state != "active" and learned.drop_of_sessions(db, rows):
            request_embedding(workspace)
        if state != "purged":
            return session.replace(state=state)
        erased = db.rows(f"DELETE FROM turns WHERE session {_IN_LIST} RETURNING id, text_key", (family,))
        db.run(f"UPDATE sessions SET title = NULL, turns = 0 WHERE n {_IN_LIST}", (family,))
        activity.erase_mentions(db, [turn_id for turn_id, _ in erased], session.id)
        db.compact_index("turns_fts")
        db.compact_index("memories_fts")  # its prompts may have been cues
    db.scrub()
    keys = {key for _, key in erased if key is not None} | cues.outdated_keys(db)
    erase_vectors(
        workspace,
        keys
        - set(
            db.column(
                f"SELECT text_key FROM turns WHERE text_key {_IN_LIST} AND text_key IS NOT NULL",
                (as_list(keys),),
            )
        ),
    )
    workspace.warn("backups made before now still hold it; `mem backup list` shows them")
    return session.replace(state=state, title=None, turns=0)


def mark_forgotten(db: Database, key: str) -> None:
    """Only this session: another store says of each sub-agent's session whether it is forgotten too."""
    db.run("UPDATE sessions SET state = 'forgotten' WHERE key = ?", (key,))
    learned.drop_of_sessions(db, db.column("SELECT n FROM sessions WHERE key = ?", (key,)))
