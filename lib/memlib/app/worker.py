"""Doing queued jobs, one short slice at a time."""

from __future__ import annotations

import os
import signal
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import partial

from memlib.app.admin.models import feeds_with_code, indexed_worktree, pending_texts
from memlib.app.admin.redact import carry_out_received
from memlib.app.sessions.capture import run_capture_job
from memlib.base import files, watchdog
from memlib.base.errors import MemError, explain
from memlib.base.progress import progress_bar
from memlib.base.record import Json, Record
from memlib.code.contents import drop_kept_contents
from memlib.code.index.run import evict_indexes
from memlib.code.index.run import run_job as run_index_job
from memlib.embed.embedder import Embedder, find_model, is_kept_up
from memlib.embed.feed import request_embedding
from memlib.exchange.mirror.sync import run_job as run_mirror_job
from memlib.exchange.remote.sync import run_job as run_remote_job
from memlib.gate import overrides, workflows
from memlib.history import run as history
from memlib.mail import inbox, roster
from memlib.mail.watches import table
from memlib.sessions import missed
from memlib.sessions.archive import expire_outputs
from memlib.store import activity, backups, clock, jobs, visits
from memlib.store.workspace import Workspace
from memlib.upkeep import checkups, outdated_terms
from memlib.upkeep.consolidation.run import run_job as run_consolidate_job
from memlib.upkeep.distill.run import run_job as run_distill_job
from memlib.upkeep.pitfalls import run as pitfalls
from memlib.upkeep.pitfalls.requests import request_mining

NICENESS = 10
PATIENCE_SECONDS = 5  # after which other kinds of job run beside a slow one
# How long a slice may take. Each further attempt gets twice as long.
SLICE_SECONDS = {"capture": 30.0, "mirror": 60.0, "index": 600.0}
OTHER_SLICE_SECONDS = 1800.0  # enough for a download, or a local model's answers
_MAX_DEATHS = 50  # of one kind's processes, which may die before an attempt is even counted
_POLL_SECONDS = 0.1
KEPT_CONTENTS_DAYS = 30


class Worked(Record):
    embedded: int
    pending: int  # texts still without a vector


def _embed(workspace: Workspace, settings: Json) -> bool:
    asker = workspace.for_job(settings)
    model = find_model(asker, download=True)
    if not model:
        return True
    with (
        closing(Embedder(asker, model)) as embedder,
        feeds_with_code(asker, settings.get("worktree")) as feeds,
    ):
        _ = embedder.calibration  # made here, so that no hook has to wait for it
        wanted = (feed for feed in feeds if settings.get("asked") or is_kept_up(embedder.vectors, feed))
        return not any(embedder.embed_slice(feed) for feed in wanted)


def _prune(workspace: Workspace, settings: Json) -> bool:
    activity.prune(workspace.db, settings["activity_days"])
    drop_kept_contents(workspace.paths.cache, clock.epoch_days_ago(workspace.db, KEPT_CONTENTS_DAYS))
    for owner in (visits, inbox, roster, overrides, workflows):
        owner.prune(workspace.db, settings["activity_days"])
    table.prune(workspace.db)
    checkups.prune(workspace.db)
    evict_indexes(workspace)
    history.evict_indexes(workspace)
    return expire_outputs(workspace.db, settings["output_days"])


def _back_up(workspace: Workspace, settings: Json) -> bool:
    if backups.daily_backup_due(workspace.db.path):
        backups.make_backup(workspace.db, "daily", settings["keep"])
    return True


# A handler does one slice, and says whether the job is finished.
HANDLERS: dict[str, Callable[[Workspace, Json], bool]] = {
    "embed": _embed,
    "distill": run_distill_job,
    "remote": partial(run_remote_job, carry_out_redactions=carry_out_received),
    "index": run_index_job,
    "history": history.run_job,
    "pitfalls": pitfalls.run_job,
    "mirror": run_mirror_job,
    "backup": _back_up,
    "prune": _prune,
    "terms": outdated_terms.run_job,
    "checkup": checkups.run_job,
    "capture": run_capture_job,
    "consolidate": run_consolidate_job,
}


def run_slice(workspace: Workspace) -> bool:
    """Do a slice of the most urgent job. False if none is due."""
    missed.make_up(workspace.db)
    job = jobs.next_due(workspace.db)
    if job:
        _run_slice_of(workspace, job.kind)
    return bool(job)


def _run_slice_of(workspace: Workspace, kind: str) -> None:
    db = workspace.db
    with files.lock(f"{db.path}.{kind}.job.lock"):  # `mem embed` takes turns with the worker
        if not (job := jobs.next_due(db, kind)):
            return
        jobs.begin(db, job)
        try:
            finished = HANDLERS[job.kind](workspace, job.settings)
        except Exception as error:
            jobs.fail(db, job, str(explain(error)))
        else:
            jobs.succeed(db, job, finished=finished)


def _work_through(workspace: Workspace, kind: str) -> None:
    """In a process of its own, so that a hang or a crash costs no other job."""
    with closing(workspace.db) as db:
        while os.path.exists(db.path) and (job := jobs.next_due(db, kind)):
            watchdog.end_process_after(SLICE_SECONDS.get(kind, OTHER_SLICE_SECONDS) * 2**job.attempts)
            _run_slice_of(workspace, kind)


def _supervise(workspace: Workspace) -> bool:
    """Run each kind of job in turn, until none is due. False if some kind had to be left."""
    db = workspace.db
    running: dict[str, int] = {}
    deaths: Counter[str] = Counter()
    last_start = 0.0
    while os.path.exists(db.path):
        for kind, child in list(running.items()):
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended:
                del running[kind]
            if status:
                deaths[kind] += 1
            if ended and os.waitstatus_to_exitcode(status) == -signal.SIGALRM:
                jobs.fail_overdue(db, kind)
        missed.make_up(db)
        due = jobs.due_kinds(db)
        waiting = [kind for kind in due if kind not in running and deaths[kind] < _MAX_DEATHS]
        if not waiting and not running:
            return not due
        if waiting and (not running or time.monotonic() > last_start + PATIENCE_SECONDS):
            db.close()  # a connection must not cross a fork
            running[waiting[0]] = watchdog.start_child(partial(_work_through, workspace, waiting[0]))
            last_start = time.monotonic()
        time.sleep(_POLL_SECONDS)
    return True


def work_in_background(workspace: Workspace) -> None:
    """The detached worker's whole life."""
    db = workspace.db
    os.nice(NICENESS)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if a host has it ignored, no child can be waited for
    # A job queued just as the lock is released starts no worker, so look once more afterwards.
    while os.path.exists(db.path) and jobs.next_due(db):
        with files.lock(jobs.worker_lock_path(db), wait=False) as only_worker:
            if not only_worker or not _supervise(workspace):
                return


def finish_jobs(workspace: Workspace) -> Worked:
    """Do all that is due now, and try failed jobs again."""
    db, worktree = workspace.db, indexed_worktree(workspace)
    if not db.exists and not worktree:
        return Worked(embedded=0, pending=0)
    with db.holding_worker():
        return _finish_jobs(workspace, worktree)


def _finish_jobs(workspace: Workspace, worktree: str | None) -> Worked:
    db, model = workspace.db, find_model(workspace, download=True)
    with db.write():
        jobs.drop(db, "embed")  # they may name a model that is no longer in use
        request_embedding(workspace, worktree, asked=True)
        request_mining(workspace)
        jobs.retry_failed(db)
    total = left = pending_texts(workspace, model, asked=True)
    with progress_bar("Embedding", total, "texts") as advance:
        while run_slice(workspace):
            before, left = left, pending_texts(workspace, model, asked=True)
            advance(before - left)
    if failed := [job for job in jobs.all_jobs(db) if job.error]:
        raise MemError(f"the {failed[0].kind} job failed: {failed[0].error}", code="job_failed")
    left = pending_texts(workspace, model, asked=True)
    return Worked(embedded=max(total - left, 0), pending=left)
