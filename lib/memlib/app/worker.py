"""Doing queued jobs, one short slice at a time."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import closing
from functools import partial

from memlib.app.admin.models import feeds_with_code, indexed_worktree, pending_texts
from memlib.app.admin.redact import carry_out_received
from memlib.app.sessions.capture import run_capture_job
from memlib.base import files
from memlib.base.errors import MemError, explain
from memlib.base.progress import progress_bar
from memlib.base.record import Json, Record
from memlib.code.contents import drop_kept_contents
from memlib.code.index.run import evict_indexes
from memlib.code.index.run import run_job as run_index_job
from memlib.embed.embedder import Embedder, find_model
from memlib.embed.feed import request_embedding
from memlib.exchange.mirror.sync import run_job as run_mirror_job
from memlib.exchange.remote.sync import run_job as run_remote_job
from memlib.gate import overrides, workflows
from memlib.mail import inbox, roster
from memlib.mail.watches import table
from memlib.sessions import missed
from memlib.sessions.archive import expire_outputs
from memlib.store import activity, backups, clock, jobs, visits
from memlib.store.workspace import Workspace
from memlib.upkeep import checkups
from memlib.upkeep.consolidation.run import run_job as run_consolidate_job
from memlib.upkeep.distill.run import run_job as run_distill_job

NICENESS = 10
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
        return not any(embedder.embed_slice(feed) for feed in feeds)


def _prune(workspace: Workspace, settings: Json) -> bool:
    activity.prune(workspace.db, settings["activity_days"])
    drop_kept_contents(workspace.paths.cache, clock.epoch_days_ago(workspace.db, KEPT_CONTENTS_DAYS))
    for owner in (visits, inbox, roster, overrides, workflows):
        owner.prune(workspace.db, settings["activity_days"])
    table.prune(workspace.db)
    checkups.prune(workspace.db)
    evict_indexes(workspace)
    return expire_outputs(workspace.db, settings["output_days"])


def _back_up(workspace: Workspace, settings: Json) -> bool:
    if backups.daily_backup_due(workspace.db.path):
        backups.make_backup(workspace.db, "daily", settings["keep"])
    return True


# A handler does one slice, and says whether the job is finished.
HANDLERS: dict[str, Callable[[Workspace, Json], bool]] = {
    "embed": _embed,
    "distill": run_distill_job,
    "index": run_index_job,
    "remote": partial(run_remote_job, carry_out_redactions=carry_out_received),
    "mirror": run_mirror_job,
    "backup": _back_up,
    "prune": _prune,
    "checkup": checkups.run_job,
    "capture": run_capture_job,
    "consolidate": run_consolidate_job,
}


def run_slice(workspace: Workspace) -> bool:
    """Do a slice of the most urgent job. False if none is due."""
    db = workspace.db
    with files.lock(db.path + ".job.lock"):  # `mem embed` takes turns with the worker
        missed.make_up(db)
        if not (job := jobs.next_due(db)):
            return False
        jobs.begin(db, job)
        try:
            finished = HANDLERS[job.kind](workspace, job.settings)
        except Exception as error:
            jobs.fail(db, job, str(explain(error)))
        else:
            jobs.succeed(db, job, finished=finished)
    return True


def work_in_background(workspace: Workspace) -> None:
    """The detached worker's whole life."""
    db = workspace.db
    os.nice(NICENESS)
    # A job queued just as the lock is released starts no worker, so look once more afterwards.
    while os.path.exists(db.path) and jobs.next_due(db):
        with files.lock(jobs.worker_lock_path(db), wait=False) as only_worker:
            if not only_worker:
                return
            while os.path.exists(db.path) and run_slice(workspace):
                pass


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
        request_embedding(workspace, worktree)
        jobs.retry_failed(db)
    total = left = pending_texts(workspace, model)
    with progress_bar("Embedding", total, "texts") as advance:
        while run_slice(workspace):
            before, left = left, pending_texts(workspace, model)
            advance(before - left)
    if failed := [job for job in jobs.all_jobs(db) if job.error]:
        raise MemError(f"the {failed[0].kind} job failed: {failed[0].error}", code="job_failed")
    left = pending_texts(workspace, model)
    return Worked(embedded=max(total - left, 0), pending=left)
