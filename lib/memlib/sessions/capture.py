"""Reading hosts' transcripts into the archive, a batch at a time."""

from __future__ import annotations

import json
import os
import time
from typing import NamedTuple

from memlib.base import pauses, times
from memlib.base.errors import MemError
from memlib.base.git import Checkout, find_checkout
from memlib.base.text import storable
from memlib.embed.feed import request_embedding
from memlib.hosts.transcripts.places import UNREADABLE
from memlib.hosts.transcripts.readers import reader_for
from memlib.hosts.transcripts.types import Batch, Transcript
from memlib.memories import repositories
from memlib.memories.scopes import scope_to_write
from memlib.sessions import archive, repair
from memlib.sessions.policy import is_captured
from memlib.sessions.reads import UNFILED
from memlib.store.database import Database
from memlib.store.workspace import Workspace

LIVE_SECONDS = 300
# Raise it when the readers improve: each archived session is then read again, and repaired.
EDITION = 2
_WHERE = "WHERE host = ? AND session = ? AND path = ?"


class Progress(NamedTuple):
    added: int
    done: bool


def _identity(transcript: Transcript) -> tuple[str, str, str]:
    return transcript.host, transcript.session, transcript.path.encode(errors="replace").decode()


def _version(transcript: Transcript) -> str:
    return f"{EDITION} {transcript.version}"


def is_up_to_date(db: Database, transcript: Transcript) -> bool:
    return bool(
        db.value(f"SELECT version FROM transcripts {_WHERE}", _identity(transcript)) == _version(transcript)
    )


def checkout_of(transcript: Transcript) -> Checkout | None:
    """Where it was held. If that folder is gone, the checkout around it will do."""
    return find_checkout(transcript.cwd) if transcript.cwd and os.path.isabs(transcript.cwd) else None


def workspace_of(workspace: Workspace, transcript: Transcript) -> Workspace:
    """The same store, seen with the settings of the conversation's own folder."""
    checkout = checkout_of(transcript)
    if checkout:
        return workspace.moved_to(checkout.root)
    scope = repositories.last_seen_around(workspace.db, transcript.cwd)  # its worktree may have been removed
    home = workspace.db.value("SELECT path FROM scopes WHERE id = ?", (scope,))
    return workspace.moved_to(home if home and os.path.isdir(home) else "/")


class Capture:
    """One transcript on its way into the archive."""

    def __init__(self, workspace: Workspace, transcript: Transcript, scope: str | None = None) -> None:
        self.transcript = transcript
        self.workspace = workspace if scope else workspace_of(workspace, transcript)
        self._scope = scope

    @property
    def allowed(self) -> bool:
        return is_captured(self.workspace, self.transcript.cwd)

    @property
    def _key(self) -> str:
        return archive.session_key(self.transcript.host, self.transcript.session)

    @property
    def session_row(self) -> int | None:
        row: int | None = self.workspace.db.value("SELECT n FROM sessions WHERE key = ?", (self._key,))
        return row

    def step(self) -> Progress:
        """Store the next batch. Its cursor is saved in the same transaction, so a crash loses nothing."""
        db, transcript = self.workspace.db, self.transcript
        if is_up_to_date(db, transcript):
            return Progress(0, True)
        saved = db.value(f"SELECT cursor FROM transcripts {_WHERE}", _identity(transcript))
        cursor = json.loads(saved or "{}")
        is_current, session = cursor.get("edition") == EDITION, self.session_row
        try:
            if session and not is_current:
                return self._read_again(session)
            batch = reader_for(transcript.host).read(transcript, cursor if is_current else None)
        except MemError as error:
            if error.code != UNREADABLE:
                raise
            self._note(None, saved, error.message)
            return Progress(0, True)
        prepared = self._prepare(batch)
        with db.write():
            added = self._store(prepared)
            self._finish(batch, batch.title)
        return Progress(added, batch.done)

    def _read_again(self, session: int) -> Progress:
        """A session that an earlier edition archived, or that came from another file. A crash starts it over."""
        db, reader = self.workspace.db, reader_for(self.transcript.host)
        order: dict[str, None] = {}
        disowned: list[str] = []
        batch, added, title = Batch([], {}, done=False), 0, None
        while not batch.done:
            batch = reader.read(self.transcript, batch.cursor or None)
            added += self._store(self._prepare(batch), correcting=True)
            order |= dict.fromkeys(storable(turn.id) for turn in batch.turns)
            disowned += map(storable, batch.disowned)
            title = batch.title or title
        with db.write():
            repair.repair(db, session, list(order), disowned)
            repair.retitle(db, session, self._key)
            self._finish(batch, title)
        return Progress(added, True)

    def _prepare(self, batch: Batch) -> archive.Prepared | None:
        written, paused = times.iso(self.transcript.modified), pauses.pauses(self.workspace.paths)
        turns = [
            turn
            for turn in batch.turns
            if not any(start < (turn.time or written) < end for start, end in paused)
        ]
        if not turns:
            return None
        prepared, checkout = (
            archive.prepare(self.workspace, self._heading(), turns, written),
            self.workspace.checkout,
        )
        is_live = abs(time.time() - self.transcript.modified) < LIVE_SECONDS
        if not prepared.branch and checkout and is_live:
            return prepared._replace(branch=checkout.branch())  # some hosts record none
        return prepared

    def _store(self, prepared: archive.Prepared | None, *, correcting: bool = False) -> int:
        if not prepared:
            return 0
        with self.workspace.db.write():
            added = archive.store(self.workspace.db, prepared, correcting=correcting)
            if added or correcting:
                request_embedding(self.workspace)
        return added

    def _finish(self, batch: Batch, title: str | None) -> None:
        if name := title or self.transcript.title:
            archive.rename(self.workspace.db, self._key, name)
        if batch.done and batch.unreadable and not batch.turns and not self.session_row:
            # It is not marked as read, so that a later release's reader starts from its beginning.
            self._note(None, None, f"no turn could be read from its {batch.unreadable} unknown records")
        else:
            cursor = json.dumps(batch.cursor | {"edition": EDITION})
            self._note(_version(self.transcript) if batch.done else None, cursor, None)

    def _note(self, version: str | None, cursor: str | None, problem: str | None) -> None:
        with self.workspace.db.write():
            self.workspace.db.run(
                "REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?, ?)",
                (*_identity(self.transcript), version, cursor, problem),
            )
        if problem:
            self.workspace.warn(f"{self.transcript.path}: {problem}")

    def _heading(self) -> archive.Heading:
        transcript, workspace = self.transcript, self.workspace
        checkout = checkout_of(transcript)
        if not self._scope:
            self._scope = workspace.db.value(
                "SELECT scope FROM sessions WHERE n = ?", (self.session_row,)
            ) or (
                repositories.register(workspace.db, checkout)
                if checkout
                else repositories.last_seen_around(workspace.db, transcript.cwd)
                or scope_to_write(workspace, UNFILED)
            )
        worktree = checkout.root if checkout else None
        return archive.Heading(
            transcript.host,
            transcript.session,
            self._scope,
            transcript.cwd,
            worktree,
            transcript.parent,
            transcript.title,
        )


def forget_problems(db: Database, transcripts: list[Transcript]) -> None:
    """Before whole files are read again: a damaged export is noted under a name that a sound one lacks."""
    with db.write():
        db.run_many(
            "UPDATE transcripts SET problem = NULL WHERE path = ? AND problem IS NOT NULL",
            [(path,) for path in {_identity(each)[2] for each in transcripts}],
        )


def unread_transcripts(db: Database) -> list[tuple[str, str]]:
    """The path and the problem of each that could not be read, and is still there."""
    rows = db.rows("SELECT DISTINCT path, problem FROM transcripts WHERE problem IS NOT NULL")
    return [(path, problem) for path, problem in rows if os.path.exists(path)]
