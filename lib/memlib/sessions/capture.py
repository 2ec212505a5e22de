"""Reading hosts' transcripts into the archive, a batch at a time."""

from __future__ import annotations

import json
import os
import time
from typing import NamedTuple

from memlib.base import pauses, times
from memlib.base.errors import MemError
from memlib.base.git import Checkout, find_checkout
from memlib.embed.feed import request_embedding
from memlib.hosts.transcripts.readers import reader_for
from memlib.hosts.transcripts.types import Transcript
from memlib.memories import repositories
from memlib.memories.scopes import scope_to_write
from memlib.sessions import archive
from memlib.sessions.policy import is_captured
from memlib.sessions.reads import UNFILED
from memlib.store.database import Database
from memlib.store.workspace import Workspace

LIVE_SECONDS = 300
_WHERE = "WHERE host = ? AND session = ? AND path = ?"


class Progress(NamedTuple):
    added: int
    done: bool


def _identity(transcript: Transcript) -> tuple[str, str, str]:
    return transcript.host, transcript.session, transcript.path.encode(errors="replace").decode()


def is_up_to_date(db: Database, transcript: Transcript) -> bool:
    return bool(
        db.value(f"SELECT version FROM transcripts {_WHERE}", _identity(transcript)) == transcript.version
    )


def checkout_of(transcript: Transcript) -> Checkout | None:
    """Where it was held. If that folder is gone, the checkout around it will do."""
    return find_checkout(transcript.cwd) if transcript.cwd and os.path.isabs(transcript.cwd) else None


def workspace_of(workspace: Workspace, transcript: Transcript) -> Workspace:
    """The same store, seen with the settings of the conversation's own folder."""
    checkout = checkout_of(transcript)
    return workspace.moved_to(checkout.root if checkout else "/")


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
    def session_row(self) -> int | None:
        key = archive.session_key(self.transcript.host, self.transcript.session)
        row: int | None = self.workspace.db.value("SELECT n FROM sessions WHERE key = ?", (key,))
        return row

    def step(self) -> Progress:
        """Store the next batch. Its cursor is saved in the same transaction, so a crash loses nothing."""
        db, transcript = self.workspace.db, self.transcript
        if is_up_to_date(db, transcript):
            return Progress(0, True)
        cursor = db.value(f"SELECT cursor FROM transcripts {_WHERE}", _identity(transcript))
        try:
            batch = reader_for(transcript.host).read(transcript, json.loads(cursor) if cursor else None)
        except MemError as error:
            self._note(None, cursor, error.message)
            return Progress(0, True)
        written = times.iso(transcript.modified)
        paused = pauses.pauses(self.workspace.paths)
        turns = [
            turn
            for turn in batch.turns
            if not any(start < (turn.time or written) < end for start, end in paused)
        ]
        prepared = archive.prepare(self.workspace, self._heading(), turns, written) if turns else None
        if (
            prepared
            and not prepared.branch
            and self.workspace.checkout
            and abs(time.time() - transcript.modified) < LIVE_SECONDS
        ):
            prepared = prepared._replace(branch=self.workspace.checkout.branch())  # some hosts record none
        with db.write():
            added = archive.store(db, prepared) if prepared else 0
            if batch.done and batch.unreadable and not batch.turns and not self.session_row:
                # It is not marked as read, so that a later release's reader starts from its beginning.
                self._note(None, None, f"no turn could be read from its {batch.unreadable} unknown records")
            else:
                self._note(transcript.version if batch.done else None, json.dumps(batch.cursor), None)
            if added:
                request_embedding(self.workspace)
        return Progress(added, batch.done)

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


def unread_transcripts(db: Database) -> list[tuple[str, str]]:
    """The path and the problem of each that could not be read, and is still there."""
    rows = db.rows("SELECT DISTINCT path, problem FROM transcripts WHERE problem IS NOT NULL")
    return [(path, problem) for path, problem in rows if os.path.exists(path)]
