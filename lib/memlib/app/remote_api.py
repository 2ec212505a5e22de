"""Keeping in step with a server: now, in the background, and as `mem doctor` sees it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING

from memlib.base import times
from memlib.base.record import Json
from memlib.embed.feed import job_settings
from memlib.store import jobs
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.exchange.remote.syncing import Exchanged

RETRY_SECONDS = 60  # the longest wait after a failure, while there is news to send


def sync_now(workspace: Workspace) -> Exchanged | None:
    """Fetch the server's changes and send ours. None if there is no server."""
    if exchanged := _exchange(workspace):
        if any(job.kind == "remote" and job.error for job in jobs.all_jobs(workspace.db)):
            jobs.drop(workspace.db, "remote")
        jobs.wake_worker(workspace)
    return exchanged


def _exchange(workspace: Workspace) -> Exchanged | None:
    if not workspace.config.text("remote.url"):
        return None
    from memlib.exchange.remote.syncing import exchange

    return exchange(workspace)


def request_sync(workspace: Workspace, *, at_once: bool = False) -> None:
    """A server may be away for days, so each request gives a failed job another try."""
    if not workspace.config.text("remote.url"):
        return
    db = workspace.db
    with db.write():
        jobs.enqueue(db, "remote", job_settings(workspace))
        for job in jobs.all_jobs(db):
            if job.kind == "remote" and job.error:
                jobs.reschedule(db, job, min(job.not_before, times.now(0 if at_once else RETRY_SECONDS)))


def run_job(workspace: Workspace, settings: Json) -> bool:
    """The address and the key are both the worker's own, so no key is stored, or sent to another's server."""
    _exchange(workspace.for_job(settings))
    return True


def check_remote(workspace: Workspace) -> Iterator[tuple[str, str, str]]:
    if not workspace.config.text("remote.url"):
        return
    from memlib.exchange.remote.client import Server
    from memlib.exchange.remote.marks import progress_with

    with closing(Server(workspace)) as server:
        server.receipt(workspace.db.store_id)
    if server.exposed:
        yield "warning", f"the key and memories travel to {server.url} unencrypted", "Use https or a tunnel."
    if synced := progress_with(workspace.db, server.url).synced:
        yield "ok", f"{server.url} accepts the key; last synced {synced}", ""
    else:
        yield "warning", f"{server.url} accepts the key, but nothing was synced yet", "Run `mem sync`."
