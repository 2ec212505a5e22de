"""Keeping in step with a server: now, in the background, and as `mem doctor` sees it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING

from memlib.base.record import Json
from memlib.store import jobs
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.exchange.remote.round_trip import Exchanged

CarryOut = Callable[[Workspace], None]  # removes here what was redacted in other stores


def sync_now(workspace: Workspace, carry_out_redactions: CarryOut) -> Exchanged | None:
    """Fetch the server's changes and send ours. None if there is no server."""
    if workspace.syncs:
        from memlib.exchange.remote.client import Server
        from memlib.exchange.remote.marks import retry_refused

        with closing(Server(workspace)) as server:
            retry_refused(workspace.db, server.url)
    exchanged = _exchange(workspace, carry_out_redactions)
    if exchanged and any(job.kind == "remote" and job.error for job in jobs.all_jobs(workspace.db)):
        jobs.drop(workspace.db, "remote")
    return exchanged


def awaited_server(workspace: Workspace) -> str | None:
    """The server's address, if this store has never finished a sync with it."""
    from memlib.exchange.remote.client import Server
    from memlib.exchange.remote.marks import progress_with

    with closing(Server(workspace)) as server:
        return None if progress_with(workspace.db, server.url).synced else server.url


def _exchange(workspace: Workspace, carry_out_redactions: CarryOut) -> Exchanged | None:
    if not workspace.syncs:
        return None
    from memlib.exchange.remote.round_trip import exchange

    with workspace.db.receiving():
        return exchange(workspace, carry_out_redactions)


def run_job(workspace: Workspace, settings: Json, carry_out_redactions: CarryOut) -> bool:
    """The address and the key are both the worker's own, so no key is stored, or sent to another's server."""
    _exchange(workspace.for_job(settings), carry_out_redactions)
    return True


def check_remote(workspace: Workspace) -> Iterator[tuple[str, str, str]]:
    if not workspace.syncs:
        return
    from memlib.exchange.remote.client import Server
    from memlib.exchange.remote.marks import progress_with

    with closing(Server(workspace)) as server:
        server.receipt(workspace.db.store_id)
    if server.exposed:
        yield "warning", f"the key and memories travel to {server.url} unencrypted", "Use https or a tunnel."
    progress = progress_with(workspace.db, server.url)
    if progress.refused:
        yield "warning", f"some records could not be synced with {server.url}", "`mem sync` names them."
    if synced := progress.synced:
        yield "ok", f"{server.url} accepts the key; last synced {synced}", ""
    else:
        yield "warning", f"{server.url} accepts the key, but nothing was synced yet", "Run `mem sync`."
