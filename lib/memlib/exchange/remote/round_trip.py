"""One exchange with a server. A cursor moves only once all before it is merged, and merging twice changes nothing."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from memlib.base import files, times
from memlib.base.record import Json, Record
from memlib.exchange import records
from memlib.exchange.remote.client import Server
from memlib.exchange.remote.lines import changed_records, merge_lines
from memlib.exchange.remote.marks import Progress, note_progress, progress_with
from memlib.store import redactions
from memlib.store.workspace import Workspace

BATCH_BYTES = 500_000


class Exchanged(Record):
    url: str
    pulled: int  # records that were news here
    pushed: int  # and there


def exchange(workspace: Workspace, carry_out_redactions: Callable[[Workspace], None]) -> Exchanged:
    db, sessions = workspace.db, workspace.config.flag("remote.sessions")
    with closing(Server(workspace)) as server:
        with db.write():
            client = db.store_id
        with files.lock(db.path + ".remote.lock"):
            progress, receipt = progress_with(db, server.url), server.receipt(client)
            # A receipt that we did not leave means that one of the stores was replaced, restored or copied.
            if receipt not in progress.offered or sessions > progress.sessions:
                progress, receipt = Progress(offered=[None]), None

            _trade_redactions(workspace, server)
            carry_out_redactions(workspace)  # first, so that nothing they remove is sent

            with files.scratch_file(db.path) as file:
                theirs = server.pull(progress.pulled, file, sessions=sessions)
                start = file.tell()
                pulled = merge_lines(workspace, file)
                file.seek(start)
                held_there = {_digest(json.loads(line)) for line in file} - {None}
            progress = progress.replace(pulled=theirs, sessions=sessions, offered=[receipt])
            note_progress(db, server.url, progress)

            ours = records.cursor(db)
            changed = changed_records(workspace, receipt, sessions=sessions)
            news = (record for record in changed if _digest(record) not in held_there)
            pushed = sum(map(server.push, _batches(news)))
            progress = progress.replace(offered=[receipt, ours])  # noted first, since the reply may be lost
            note_progress(db, server.url, progress)
            server.leave_receipt(client, ours)
            note_progress(db, server.url, progress.replace(offered=[ours], synced=times.now()))
    return Exchanged(url=server.url, pulled=pulled, pushed=pushed)


def _trade_redactions(workspace: Workspace, server: Server) -> None:
    ours = redactions.to_share(workspace.db)
    if theirs := server.trade_redactions(ours):
        redactions.receive(workspace.db, theirs)
    elif any(ours.values()):
        workspace.warn(f"{server.url} runs an older mem, so it may keep what was redacted here. Upgrade it")


def _digest(record: Json) -> bytes | None:
    """Of the bulky records, so that none is sent back as it came. Each store has its own names for scopes."""
    if record["type"] == "memory":
        revisions = [each | {"content": each["content"] | {"scope": None}} for each in record["revisions"]]
        record = record | {"revisions": revisions}
    elif record["type"] != "turn":
        return None
    plain = json.dumps(record | {"scope": None}, sort_keys=True)
    return hashlib.blake2b(plain.encode(), digest_size=12).digest()


def _batches(changed: Iterable[Json]) -> Iterator[bytes]:
    """Each starts with the scopes, since it is merged by itself."""
    scopes, batch = bytearray(), bytearray()
    for record in changed:
        line = json.dumps(record).encode() + b"\n"
        if record["type"] == "scope":
            scopes += line
            continue
        if batch and len(batch) + len(line) > BATCH_BYTES:
            yield bytes(scopes + batch)
            batch.clear()
        batch += line
    if batch:
        yield bytes(scopes + batch)
