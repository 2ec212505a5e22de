"""Importing conversations from neutral JSON Lines: all of them, or none."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterator
from itertools import groupby
from typing import IO

from memlib.base import coerce, times
from memlib.base.dates import parse_time
from memlib.base.errors import InvalidInputError
from memlib.base.files import open_text, scratch_file
from memlib.base.record import Json
from memlib.base.text import choice, storable
from memlib.embed.feed import request_embedding
from memlib.exchange.jsonl import at_line, read_objects
from memlib.hosts import SOURCES
from memlib.hosts.transcripts.types import RawTurn
from memlib.memories.scopes import scope_to_write
from memlib.sessions import archive
from memlib.sessions.model import Synced
from memlib.store.workspace import Workspace

BATCH_CHARACTERS = 2_000_000
MAX_ID_CHARACTERS = 500
ROLES = ("user", "assistant", "tool", "summary", "system")
_ROLE_SPELLINGS = {
    "human": "user",
    "ai": "assistant",
    "model": "assistant",
    "agent": "assistant",
    "bot": "assistant",
}
_MILLISECONDS_FROM = 1e11


def import_turns(workspace: Workspace, source: str | io.BufferedReader, scope: str | None) -> Synced:
    """Every line is checked before any is stored. Storing goes in batches, and can safely be run again."""
    name = source if isinstance(source, str) else "standard input"
    if isinstance(source, str) and os.path.isdir(source):
        raise InvalidInputError(
            f"{source} is a folder, and mem cannot tell whose conversations it holds",
            f"Name their host with --from: {', '.join(SOURCES)}.",
        )
    scope = scope_to_write(workspace, scope)
    sessions, added = set(), 0
    # Only cleaned rows reach the scratch file, so that no secret touches the disk.
    with scratch_file(workspace.db.path) as checked:
        with open_text(source, name) as file:
            for session, turns in _batches(file, name):
                heading = archive.Heading(archive.IMPORT, session, scope)
                checked.write(json.dumps(archive.prepare(workspace, heading, turns, times.now())) + "\n")
                sessions.add(session)
        if not sessions:
            raise InvalidInputError(f"{name} holds no conversation")
        checked.seek(0)
        while lines := checked.readlines(BATCH_CHARACTERS):
            with workspace.db.write():
                for heading, rows, branch in map(json.loads, lines):
                    prepared = archive.Prepared(
                        archive.Heading(*heading), [archive.Row(*row) for row in rows], branch
                    )
                    added += archive.store(workspace.db, prepared)
                request_embedding(workspace)
    return Synced(sessions=len(sessions), turns=added)


def _batches(file: IO[str], name: str) -> Iterator[tuple[str, list[RawTurn]]]:
    for session, run in groupby(_turns(file, name), key=lambda pair: pair[0]):
        batch, size = [], 0
        for _, turn in run:
            batch.append(turn)
            size += len(turn.text) + len(turn.output or "") + 100
            if size > BATCH_CHARACTERS:
                yield session, batch
                batch, size = [], 0
        if batch:
            yield session, batch


def _turns(file: IO[str], name: str) -> Iterator[tuple[str, RawTurn]]:
    for number, record in read_objects(file, name):
        with at_line(name, number):
            pair = _read(record)
        yield pair


def _read(record: Json) -> tuple[str, RawTurn]:
    def text(field: str, *, required: bool = False) -> str | None:
        if record.get(field) is None or (record[field] == "" and field != "text"):
            if required:
                raise InvalidInputError(
                    f"it has no `{field}`", "A turn has session, id, role, time and text."
                )
            return None
        return coerce.as_text(record[field], field)

    # `mem session transcript --jsonl` gives the source's id as `turn`.
    session, turn_id = text("session", required=True) or "", text("turn") or text("id", required=True) or ""
    if max(len(session), len(turn_id)) > MAX_ID_CHARACTERS:
        raise InvalidInputError(f"an id is over {MAX_ID_CHARACTERS} characters", code="too_large")
    role = (text("role", required=True) or "").strip().lower()
    return storable(session).strip(), RawTurn(
        id=turn_id.strip(),
        role=choice(_ROLE_SPELLINGS.get(role, role), ROLES, "role"),
        text=text("text", required=True) or "",
        time=_time(record.get("time")),
        speaker=text("speaker"),
        tool=text("tool"),
        output=text("output"),
        failed=coerce.as_flag(record.get("failed") or False, "failed"),
        files=coerce.as_texts(record.get("files") or [], "files"),
    )


def _time(value: object) -> str | None:
    if value is None or value == "":
        return None
    if isinstance(value, (int, float)) and 1e8 < value < 1e14:
        return times.iso(value / 1000 if value > _MILLISECONDS_FROM else value)
    return parse_time(coerce.as_text(value, "time"))
