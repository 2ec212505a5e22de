"""When sessions are distilled: in the background after a capture, or now."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from memlib.base import times
from memlib.base.errors import MemError
from memlib.base.progress import progress_bar
from memlib.base.record import Json, Record
from memlib.base.text import count
from memlib.llm import budget
from memlib.llm.settings import Llm, has_provider, read_llm
from memlib.memories.model import Memory
from memlib.store import jobs
from memlib.store.database import Database
from memlib.store.workspace import Workspace
from memlib.upkeep.distill import tables

if TYPE_CHECKING:
    from memlib.upkeep.distill.distiller import Step

JOB = "distill"
QUIET_SECONDS = 30 * 60  # hosts often send no end event
ENOUGH_BYTES = 24_000  # of new work, for a session that is still going
RECENT_DAYS = 7  # a backfill of older sessions must not spend the user's tokens unasked
MAX_SETBACKS = jobs.MAX_ATTEMPTS + 2  # bounds what one session can cost, however often its job is revived


class Distilled(Record):
    sessions: list[str]  # those finished; in a dry run, those that would be sent
    memories: list[Memory]
    superseded: list[str]
    tokens: int  # in a dry run, an estimate for the conversations alone
    waiting: int  # sessions left for later
    errors: list[str]


def _job_settings(workspace: Workspace, session_row: int) -> Json:
    """It names the files that hold `llm.*`, so that switching the provider off also stops what is queued."""
    files = {"user_config": workspace.paths.user_config, "system_config": workspace.paths.system_config}
    return {"session": session_row, "files": files, "embedding": workspace.job_settings()}


def _jobs_of(db: Database, session_row: int) -> list[jobs.Job]:
    return jobs.with_setting(db, JOB, "session", session_row)


def _queue(workspace: Workspace, session_row: int, when: str) -> jobs.Job:
    """A session has one job. If that has failed, it keeps its own wait."""
    db = workspace.db
    with db.write():
        earlier = _jobs_of(db, session_row)
        jobs.enqueue(db, JOB, earlier[0].settings if earlier else _job_settings(workspace, session_row))
        job = _jobs_of(db, session_row)[0]
        if not job.error:
            jobs.reschedule(db, job, when)
    return job


def after_capture(workspace: Workspace, session_row: int, ended: bool) -> None:
    """Queue the session: at once if it has ended or gathered enough, or else for when it has gone quiet."""
    if not has_provider(workspace.config):
        return
    from memlib.upkeep.distill.distiller import distillable
    from memlib.upkeep.distill.excerpts import next_excerpt

    db = workspace.db
    session = distillable(db, session_row)
    if not session or session.parent or (session.ended or "") < times.now(-RECENT_DAYS * times.DAY):
        return  # a sub-agent reports to its parent, which is distilled
    new = next_excerpt(db, session_row, tables.progress_of(db, session_row).through, ENOUGH_BYTES)
    if new.full or new.has_substance:
        quiet = (session.ended or "") < times.now(-QUIET_SECONDS)
        _queue(workspace, session_row, times.now(0 if ended or quiet or new.full else QUIET_SECONDS))


def _revive_backlog(db: Database) -> None:
    """The provider works, so each session that failed gets another try."""
    for job in jobs.all_jobs(db):
        failed = job.kind == JOB and job.error
        if failed and tables.progress_of(db, job.settings["session"]).setbacks < MAX_SETBACKS:
            if job.attempts >= jobs.MAX_ATTEMPTS:
                tables.count_setback(db, job.settings["session"])
            jobs.reschedule(db, job, times.now())


def run_job(workspace: Workspace, settings: Json) -> bool:
    from memlib.upkeep.distill.distiller import distil_next, distillable

    db, row = workspace.db, settings["session"]
    asker = workspace.moved_to("/").for_job(settings["embedding"])
    asker.paths = asker.paths.replace(**settings["files"])
    if not has_provider(asker.config) or not distillable(db, row):
        return True
    if tables.progress_of(db, row).setbacks > MAX_SETBACKS:
        raise MemError("one session has failed too often to be sent again unasked", "Run `mem distill`.")
    try:
        step = distil_next(asker, read_llm(asker.config), row, propose=asker.config.flag("llm.propose"))
    except budget.OverBudgetError:
        for job in _jobs_of(db, row):
            jobs.reschedule(db, job, budget.next_day())
        return False
    if step.tokens:
        _revive_backlog(db)
    return step.finished


def _steps(workspace: Workspace, llm: Llm, row: int, propose: bool) -> Iterator[Step]:
    from memlib.upkeep.distill.distiller import distil_next

    queued = _jobs_of(workspace.db, row)
    while True:
        yield (step := distil_next(workspace, llm, row, propose=propose))
        if step.finished:
            break
    for job in queued:
        jobs.succeed(workspace.db, job, finished=True)


def _estimate(db: Database, names: dict[int, str]) -> Distilled:
    from memlib.store.activity import estimate_tokens
    from memlib.upkeep.distill.distiller import EXCERPT_BYTES
    from memlib.upkeep.distill.excerpts import next_excerpt

    tokens: dict[int, int] = {}
    for row in names:
        through, more = tables.progress_of(db, row).through, True
        while more:
            excerpt = next_excerpt(db, row, through, EXCERPT_BYTES)
            through, more = excerpt.through, excerpt.full
            if excerpt.has_substance:
                tokens[row] = tokens.get(row, 0) + estimate_tokens("\n".join(excerpt.lines))
    sessions = [names[row] for row in tokens]
    return Distilled(
        sessions=sessions, memories=[], superseded=[], tokens=sum(tokens.values()), waiting=0, errors=[]
    )


def choose_sessions(
    workspace: Workspace, named: Sequence[str], scopes: list[str], since: str | None, limit: int | None
) -> dict[int, str]:
    """Their ids, by row."""
    from memlib.sessions.reads import archive_scopes, find_session
    from memlib.upkeep.distill.distiller import distillable

    db = workspace.db
    if not named:
        rows = tables.unfinished(db, archive_scopes(workspace, scopes), since or "", limit)
        return {row: session.id for row in rows if (session := distillable(db, row))}
    found = dict(find_session(workspace, name) for name in named)
    for session in found.values():
        if session.state != "active":
            raise MemError(f"the session {session.id} is {session.state}", "Name another.", code="not_found")
    return {row: session.id for row, session in found.items()}


def distill_now(workspace: Workspace, names: dict[int, str], *, dry_run: bool) -> Distilled:
    """What fails or is over the cap is queued."""
    from memlib.upkeep.distill.store import memory_by_id

    db = workspace.db
    if dry_run:
        return _estimate(db, names)
    llm, propose = read_llm(workspace.config), workspace.config.flag("llm.propose")
    steps: list[Step] = []
    done, errors, rows = [], [], list(names)
    with workspace.db.holding_worker(), progress_bar("Distilling", len(rows), "sessions") as advance:
        for place, row in enumerate(rows):
            try:
                for step in _steps(workspace, llm, row, propose):
                    steps.append(step)  # those before a failure count
                done.append(names[row])
            except budget.OverBudgetError as error:
                workspace.warn(str(error))
                for later in rows[place:]:
                    _queue(workspace, later, budget.next_day())
                break
            except MemError as error:
                errors.append(str(error))
                jobs.fail(db, _queue(workspace, row, times.now()), str(error))
                if error.code != "bad_reply" or len(errors) >= jobs.MAX_ATTEMPTS:
                    break  # the other sessions would fare no better
            advance(1)
    if any(step.tokens for step in steps) and not errors:
        _revive_backlog(db)
    saved = dict.fromkeys(memory_id for step in steps for memory_id in step.saved)
    return Distilled(
        sessions=done,
        memories=[memory for memory_id in saved if (memory := memory_by_id(workspace, memory_id))],
        superseded=[memory_id for step in steps for memory_id in step.superseded],
        tokens=sum(step.tokens for step in steps),
        waiting=len(rows) - len(done),
        errors=list(dict.fromkeys(errors)),
    )


def check_distilling(workspace: Workspace) -> Iterator[tuple[str, str, str]]:
    """For doctor. It makes no request; one that failed is reported with the jobs."""
    if not has_provider(workspace.config):
        yield "ok", "distilling is off; `llm.provider` turns it on", ""
        return
    from memlib.llm.request import check_ready
    from memlib.upkeep.distill.distiller import MIN_DAILY_TOKENS

    llm = read_llm(workspace.config)
    check_ready(workspace, llm)
    if llm.daily_tokens < MIN_DAILY_TOKENS:
        cure = f"Set `llm.daily_tokens` to {MIN_DAILY_TOKENS} or more."
        yield "warning", "the daily cap is too low for a request to be sure to fit", cure
    waiting = count(sum(job.kind == JOB for job in jobs.all_jobs(workspace.db)), "session")
    spent = f"{budget.spent_today(workspace.db):,} of {llm.daily_tokens:,} tokens spent today"
    yield "ok", f"distilling with {llm.provider}; {spent}; {waiting} waiting", ""
