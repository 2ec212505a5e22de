"""Wrapping a session up: mem, and not the agent, decides whether anything is left open."""

from __future__ import annotations

import time

from memlib.app.hooks.wrap_up import ENDINGS, TOPIC, loose_ends
from memlib.app.sessions.capture import save_session
from memlib.app.sessions.log import LAST, resolve_session
from memlib.base import times
from memlib.base.errors import MemError
from memlib.base.record import Record
from memlib.base.text import choice, count, one_line
from memlib.hosts.replies import can_end_session
from memlib.sessions import handoffs
from memlib.sessions.policy import is_captured
from memlib.store import jobs, visits
from memlib.store.database import Database
from memlib.store.workspace import Workspace

WAIT_SECONDS = 10
_POLL_SECONDS = 0.1
_ERROR_CHARACTERS = 200
# These carry a session's work somewhere. The other jobs are housekeeping, which loses nothing by waiting.
_AWAITED = ("capture", "mirror", "remote", "distill")


class WrapUp(Record):
    session: str
    then: str | None  # compact or exit
    clear: bool
    open: list[str]  # what stands in the way, each with its cure
    notes: list[str]
    automatic: bool  # whether the host will be asked to compact or exit when the turn ends

    def verdict(self) -> str:
        ending = self.then or " or ".join(ENDINGS)
        return f"All clear: it is safe to {ending}." if self.clear else f"Not ready to {ending}."

    def lines(self) -> list[str]:
        """Stored text: the caller frames it for an agent, or escapes it for a terminal."""
        return [*(f"- Open: {each}" for each in self.open), *(f"- {each}" for each in self.notes)]


def wrap_up(workspace: Workspace, then: str | None = None, name: str | None = None) -> WrapUp:
    """Flush capture and check the session. If all is clear, `then` is taken up when its turn ends."""
    db, then = workspace.db, choice(then, ENDINGS, "way to end") if then else None
    session = resolve_session(workspace, name or LAST)
    if name and (folder := visits.folder_of(db, session)):
        workspace = workspace.moved_to(folder)  # its handoff is for its own worktree
    visits.untell(db, session, TOPIC)
    left, notes = [], []
    if captured := is_captured(workspace, workspace.cwd):
        try:
            notes.append(f"Captured {count(save_session(workspace, name).turns, 'new turn')}.")
        except MemError as error:
            left.append(f"the conversation could not be captured: {error}")
    else:
        notes.append("Capture is switched off here, so the conversation is not kept.")
    _finish_jobs(workspace, session)
    awaited = _awaited_jobs(workspace, session)
    left += [*dict.fromkeys(map(_job_line, awaited)), *loose_ends(db, session)]
    left += _handoff_problems(workspace, session, captured)
    if others := sorted({job.kind for job in jobs.all_jobs(db)} - {job.kind for job in awaited}):
        notes.append(f"Jobs that do not need this session: {', '.join(others)}.")
    # Only a hook can act on it, and only the session itself may ask.
    host = (visits.transcript_of(db, session) or [None])[0] if session == workspace.session else None
    asked = [then] if then and host and not left else []
    visits.tell(db, session, TOPIC, asked)
    automatic = bool(asked and host and can_end_session(host))
    return WrapUp(session=session, then=then, clear=not left, open=left, notes=notes, automatic=automatic)


def _awaited_jobs(workspace: Workspace, session: str) -> list[jobs.Job]:
    """Those that are due or have failed. One that is planned for later holds nothing up."""
    now = times.now()
    return [
        job
        for job in jobs.all_jobs(workspace.db)
        if job.kind in _AWAITED
        and (job.kind != "capture" or job.settings["session"] == session)
        and (job.error or job.not_before <= now)
    ]


def _finish_jobs(workspace: Workspace, session: str) -> None:
    from memlib.app.worker import run_slice

    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline and not all(job.error for job in _awaited_jobs(workspace, session)):
        if workspace.config.flag("jobs.background"):
            time.sleep(_POLL_SECONDS)
        elif not run_slice(workspace):
            return


def _job_line(job: jobs.Job) -> str:
    if job.error:
        return (
            f"the {job.kind} job failed ({one_line(job.error, _ERROR_CHARACTERS)}). `mem embed` retries it."
        )
    return f"the {job.kind} job has not finished. Try again shortly."


def _handoff_problems(workspace: Workspace, session: str, captured: bool) -> list[str]:
    handoff = handoffs.current(workspace)
    # One that names no session, as from a terminal, can be dated only against the archive.
    writers = (session, None) if captured else (session,)
    if not handoff or handoff.status == "expired" or handoff.session not in writers:
        return ["this session has saved no handoff. Save one (`mem session handoff`)."]
    if went_on_after(workspace.db, session, handoff.time):
        return ["the handoff is older than the last prompt or edit. Save a new one (`mem session handoff`)."]
    return []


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
