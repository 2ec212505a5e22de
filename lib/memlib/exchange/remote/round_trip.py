"""One exchange with a server. A cursor moves only once all before it is merged, and merging twice changes nothing."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

from memlib.base import files, times
from memlib.base.hashing import blake2b
from memlib.base.record import Json, Record
from memlib.exchange import records
from memlib.exchange.remote.client import RecordsRefusedError, Server
from memlib.exchange.remote.lines import changed_records, merge_lines, parsed
from memlib.exchange.remote.marks import Progress, note_progress, progress_with
from memlib.store import redactions
from memlib.store.workspace import Workspace

BATCH_BYTES = 500_000
_EVENTS_AT_ONCE = 1_000


class Exchanged(Record):
    url: str
    pulled: int  # records that were news here
    pushed: int  # and there
    refused: Sequence[str] = ()  # each record that could not travel, and why


def exchange(workspace: Workspace, carry_out_redactions: Callable[[Workspace], None]) -> Exchanged:
    db, sessions = workspace.db, workspace.config.flag("remote.sessions")
    with closing(Server(workspace)) as server:
        with db.write():
            client = db.store_id
        with files.lock(db.path + ".remote.lock"):
            progress, receipt = progress_with(db, server.url), server.receipt(client)
            # A receipt that we did not leave means that one of the stores was replaced, restored or copied.
            is_stale = receipt not in progress.offered or sessions > progress.sessions
            if is_stale or _is_retry_due(progress):
                progress, receipt = Progress(offered=[None]), None

            _trade_redactions(workspace, server)
            carry_out_redactions(workspace)  # first, so that nothing they remove is sent

            with files.scratch_file(db.path) as file:
                theirs, refused = server.pull(progress.pulled, file, sessions=sessions)
                start = file.tell()
                pulled = merge_lines(workspace, file, refused)
                file.seek(start)
                held_there = {_digest(parsed(line)) for line in file} - {None}
            passed_over = progress.refused
            progress = progress.replace(
                pulled=theirs, sessions=sessions, offered=[receipt], refused=passed_over + len(refused)
            )
            note_progress(db, server.url, progress)

            ours = records.cursor(db)
            changed = changed_records(workspace, receipt, refused, sessions=sessions)
            news = (record for record in changed if _digest(record) not in held_there)
            pushed = sum(_push(server, scopes, batch, refused) for scopes, batch in _batches(news))
            # Noted first, since the reply may be lost.
            progress = progress.replace(offered=[receipt, ours], refused=passed_over + len(refused))
            note_progress(db, server.url, progress)
            server.leave_receipt(client, ours)
            note_progress(db, server.url, progress.replace(offered=[ours], synced=times.now()))
    return Exchanged(url=server.url, pulled=pulled, pushed=pushed, refused=list(dict.fromkeys(refused)))


def _trade_redactions(workspace: Workspace, server: Server) -> None:
    ours = redactions.to_share(workspace.db)
    if theirs := server.trade_redactions(ours):
        redactions.receive(workspace.db, theirs)
    elif any(ours.values()):
        workspace.warn(f"{server.url} runs an older mem, so it may keep what was redacted here. Upgrade it")


def _is_retry_due(progress: Progress) -> bool:
    """Once a day, in case the cause has been mended. It means going through everything."""
    return progress.refused > 0 and (progress.synced or "")[:10] != times.now()[:10]


def _digest(record: Any) -> bytes | None:
    """Of the bulky records, so that none is sent back as it came. Each store has its own names for scopes."""
    try:
        if record["type"] == "memory":
            revisions = [
                each | {"content": each["content"] | {"scope": None}} for each in record["revisions"]
            ]
            record = record | {"revisions": revisions}
        elif record["type"] != "turn":
            return None
    except (LookupError, TypeError):  # the merge has refused it
        return None
    plain = json.dumps(record | {"scope": None}, sort_keys=True)
    return blake2b(plain.encode(), digest_size=12).digest()


def _push(server: Server, scopes: bytes, lines: list[bytes], refused: list[str]) -> int:
    """How many records were news. A batch that is refused is halved, until each bad record stands alone."""
    try:
        return server.push(scopes + b"".join(lines))
    except RecordsRefusedError as error:
        if len(lines) == 1:
            refused.append(records.refusal(json.loads(lines[0]), error.message))
            return 0
        half = len(lines) // 2
        return error.changed + sum(
            _push(server, scopes, part, refused) for part in (lines[:half], lines[half:])
        )


def _batches(changed: Iterable[Json]) -> Iterator[tuple[bytes, list[bytes]]]:
    """Each comes with the scopes, since it is merged by itself."""
    scopes, batch, size = b"", list[bytes](), 0
    for record in changed:
        if record["type"] == "scope":
            scopes += _line(record)
            continue
        for line in _lines(record):
            if batch and size + len(line) > BATCH_BYTES:
                yield scopes, batch
                batch, size = [], 0
            batch.append(line)
            size += len(line)
    if batch:
        yield scopes, batch


def _lines(record: Json) -> Iterator[bytes]:
    """A long history goes in parts, parents first, so that it fits a request. The merge unites them."""
    whole = _line(record)
    if len(whole) <= BATCH_BYTES or record["type"] != "memory":
        yield whole
        return
    heading, part, size = {name: record[name] for name in ("type", "id", "cues")}, list[Json](), 0
    for revision in record["revisions"]:
        length = len(_line(revision))
        if part and size + length > BATCH_BYTES:
            yield _line(heading | {"revisions": part})
            part, size = [], 0
        part.append(revision)
        size += length
    yield _line(heading | {"revisions": part})
    events = record["feedback"]
    for start in range(0, len(events), _EVENTS_AT_ONCE):
        yield _line(heading | {"revisions": part[-1:], "feedback": events[start : start + _EVENTS_AT_ONCE]})


def _line(record: Json) -> bytes:
    return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
