"""Whether a session has moved on since its handoff was written."""

from __future__ import annotations

from memlib.store.database import Database


def went_on_after(db: Database, session: str, time: str) -> bool:
    """Whether the archive has a later prompt, or a later edit, a sub-agent's included."""
    return bool(
        db.value(
            """
            SELECT 1 FROM sessions s JOIN turns t ON t.session = s.n
            WHERE (s.id = ?1 OR s.parent = ?1) AND t.time > ?2
                AND (t.role = 'user' AND s.parent IS NULL OR t.files IS NOT NULL AND NOT t.failed)
            """,
            (session, time),
        )
    )
