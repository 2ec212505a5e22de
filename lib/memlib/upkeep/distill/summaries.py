"""A summary retells its session, so it shares the session's fate. Other memories stand alone, and stay."""

from __future__ import annotations

from memlib.memories import reads, table
from memlib.memories.purge import purge
from memlib.memories.writes import changing
from memlib.sessions.reads import select_sessions
from memlib.store.workspace import Workspace
from memlib.upkeep import proposals
from memlib.upkeep.distill import tables
from memlib.upkeep.distill.store import AGENT
from memlib.upkeep.related import SUMMARY_TAG

WITH_SESSION = "forget with session"


def follow_session(workspace: Workspace, session_row: int) -> None:
    """Call this, outside a transaction, once a session has been forgotten, restored or purged."""
    db = workspace.db
    if not (latest := tables.progress_of(db, session_row).summary):
        return
    session = select_sessions(db, "WHERE n = ?", (session_row,))[session_row]
    clauses = (
        "WHERE id IN (SELECT memory FROM revisions WHERE json_extract(source, '$.session') = :session)"
        " AND source ->> 'session' = :session AND source ->> 'host' = :host AND source ->> 'agent' = :agent"
        " AND (scope = :scope OR id = :latest)"
    )
    bindings = {"session": session.id, "host": session.host, "agent": AGENT, "scope": session.scope}
    written = (memory for _, memory in reads.select(workspace, clauses, bindings | {"latest": latest}))
    summaries = [memory for memory in written if SUMMARY_TAG in memory.tags or memory.id == latest]
    if session.state == "purged":
        if summaries:
            purge(workspace, [memory.id for memory in summaries])
        return
    with changing(workspace) as source:
        for memory in summaries:
            history = {revision.revision: revision for revision in reads.revisions(db, [memory.id])}
            last = history[memory.revision]
            if session.state == "forgotten" and memory.state in proposals.LIVE:
                table.revise(db, memory.id, WITH_SESSION, {"state": "forgotten"}, source)
            elif session.state == "active" and last.action == WITH_SESSION and last.parent:
                table.revise(db, memory.id, "restore", {"state": history[last.parent].state}, source)
