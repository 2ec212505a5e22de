"""Distilling the next part of one session."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from memlib.base import files
from memlib.embed.feed import request_embedding
from memlib.hosts.one_shot import is_one_shot_folder
from memlib.llm.request import generate
from memlib.llm.settings import Llm
from memlib.sessions.model import Session
from memlib.sessions.reads import select_sessions
from memlib.store.database import Database
from memlib.store.workspace import Workspace
from memlib.upkeep import proposals
from memlib.upkeep.distill import tables
from memlib.upkeep.distill.excerpts import Excerpt, next_excerpt
from memlib.upkeep.distill.prompt import BadReplyError, read_reply, reply_schema, write_prompt
from memlib.upkeep.distill.store import Keeper, memory_by_id
from memlib.upkeep.related import related_memories

EXCERPT_BYTES = 40_000
LOCAL_EXCERPT_BYTES = 8_000
MIN_DAILY_TOKENS = 5_000  # below this, a request may never fit
EXCERPT_BYTES_PER_MEMORY = 1_000  # how many memories are shown beside an excerpt


class Step(NamedTuple):
    finished: bool
    saved: Sequence[str] = ()
    superseded: Sequence[str] = ()
    tokens: int = 0


def excerpt_bytes(llm: Llm) -> int:
    """Under a low cap, small enough that a whole request fits in a day."""
    most = LOCAL_EXCERPT_BYTES if llm.provider == "local" else EXCERPT_BYTES
    return min(most, max(llm.daily_tokens, MIN_DAILY_TOKENS))


def distillable(db: Database, session_row: int) -> Session | None:
    session = select_sessions(db, "WHERE n = ? AND state = 'active'", (session_row,)).get(session_row)
    return None if not session or is_one_shot_folder(session.cwd) else session


def distil_next(workspace: Workspace, llm: Llm, session_row: int, *, propose: bool) -> Step:
    """At most one request. Its findings are stored wholly or not at all."""
    db = workspace.db
    with files.lock(
        db.path + ".distill.lock"
    ):  # or `mem distill` and the worker could pay for one part twice
        if not (session := distillable(db, session_row)):
            return Step(finished=True)
        excerpt = next_excerpt(
            db, session_row, tables.progress_of(db, session_row).through, excerpt_bytes(llm)
        )
        if not excerpt.has_substance:
            tables.advance(db, session_row, excerpt.through)
            return Step(finished=not excerpt.full)
        try:
            return _distil(workspace, llm, session_row, session, excerpt, propose)
        except BadReplyError:
            tables.count_setback(db, session_row)
            raise


def _distil(
    workspace: Workspace, llm: Llm, row: int, session: Session, excerpt: Excerpt, propose: bool
) -> Step:
    db = workspace.db
    summary_id = tables.progress_of(db, row).summary
    earlier = memory_by_id(workspace, summary_id)
    so_far = earlier.text if earlier and earlier.state in proposals.LIVE else ""
    limit = excerpt_bytes(llm) // EXCERPT_BYTES_PER_MEMORY
    shown = related_memories(workspace, session.scope, excerpt.turns, limit)
    answer = generate(workspace, llm, write_prompt(excerpt, shown, so_far), reply_schema(excerpt, shown))
    findings = read_reply(answer.text, excerpt, shown)
    with db.write():
        if not (current := distillable(db, row)):  # it was forgotten while the model wrote
            return Step(finished=True, tokens=answer.tokens)
        keeper = Keeper(workspace, current, shown, propose=propose)
        for note in findings.notes:
            keeper.keep_note(note)
        tables.advance(
            db, row, excerpt.through, keeper.keep_summary(findings.summary, summary_id, excerpt.turns)
        )
        request_embedding(workspace)
    return Step(not excerpt.full, keeper.saved, keeper.superseded, answer.tokens)
