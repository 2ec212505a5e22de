"""Where mem is, and what it holds. Nothing here changes anything."""

from __future__ import annotations

import os

from memlib.app.admin.models import ModelStatus, model_status
from memlib.app.sessions.pitfalls import PitfallTally, tally
from memlib.base import pauses, times
from memlib.base.record import Record
from memlib.facts.reads import count_holding
from memlib.gate.tally import GateWeek, last_week
from memlib.llm.budget import spent_today
from memlib.llm.settings import has_provider
from memlib.memories import reads, scopes
from memlib.recall.misses import count_misses
from memlib.sessions.reads import count_archive
from memlib.store import activity, jobs
from memlib.store.backups import list_backups
from memlib.store.workspace import Workspace


class Context(Record):
    cwd: str
    root: str | None  # of the checkout
    branch: str | None
    repository: str | None  # its scope, once something has been saved there
    space: str | None
    agent: str | None
    scopes: list[str]  # what recall covers
    writes_to: str | None  # `repo` if the first write will create the scope
    paused: bool
    db: str
    config: str
    cache: str


class Stats(Record):
    memories: int  # active ones, in the scopes counted
    facts: int  # that hold now
    sessions: int
    turns: int
    by_state: dict[str, int]
    by_kind: dict[str, int]
    scopes: list[str]
    model: ModelStatus
    tokens: dict[
        str, int
    ]  # what briefs, injections and queries added to agents' contexts in the last 30 days
    misses: dict[str, int]  # corrections of the last 30 days that a memory already held, by cause
    gate: GateWeek
    pitfalls: PitfallTally
    llm_provider: str | None
    llm_tokens_today: int
    llm_daily_tokens: int
    jobs_waiting: int
    jobs_failed: int
    database_bytes: int
    backups: int
    last_backup: str | None


def context(workspace: Workspace) -> Context:
    checkout = workspace.checkout
    repository, space = scopes.current_repository(workspace), scopes.active_space(workspace)
    return Context(
        cwd=workspace.cwd,
        root=checkout.root if checkout else None,
        branch=checkout.branch() if checkout else None,
        repository=repository,
        space=space,
        agent=workspace.config.text("agent") or None,
        scopes=scopes.visible_scopes(workspace),
        writes_to=space or repository or ("repo" if checkout else None),
        paused=pauses.is_paused(workspace.paths),
        db=workspace.db.path,
        config=workspace.paths.user_config,
        cache=workspace.paths.cache,
    )


def stats(workspace: Workspace, counted: list[str]) -> Stats:
    db = workspace.db
    by_state, queue, backups = (
        reads.count_by(db, "state", counted),
        jobs.all_jobs(db),
        list_backups(db.path),
    )
    sessions, turns = count_archive(db, counted)
    return Stats(
        memories=by_state.get("active", 0),
        facts=count_holding(db, counted),
        sessions=sessions,
        turns=turns,
        by_state=by_state,
        by_kind=reads.count_by(db, "kind", counted),
        scopes=counted,
        model=model_status(workspace),
        tokens=activity.tokens_by_kind(db, counted, times.now(-30 * times.DAY)),
        misses=count_misses(db, counted, times.now(-30 * times.DAY)),
        gate=last_week(db, counted),
        pitfalls=tally(db, counted),
        llm_provider=workspace.config.text("llm.provider") if has_provider(workspace.config) else None,
        llm_tokens_today=spent_today(db),
        llm_daily_tokens=workspace.config.number("llm.daily_tokens"),
        jobs_waiting=sum(not job.error for job in queue),
        jobs_failed=sum(bool(job.error) for job in queue),
        database_bytes=os.path.getsize(db.path) if db.exists else 0,
        backups=len(backups),
        last_backup=backups[0].time if backups else None,
    )
