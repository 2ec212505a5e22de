"""What every reader takes and gives."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from memlib.base.record import Json

NOT_RUN = "[not run]"  # starts the output of a call that was rejected, blocked or cancelled


class Transcript(NamedTuple):
    """One conversation, known without reading it through."""

    host: str
    session: str  # a sub-agent's conversation has an id of its own
    path: str
    cwd: str | None
    modified: float  # seconds since the epoch
    version: str  # changes whenever there may be something new to read
    parent: str | None = None  # the session that started this sub-agent
    title: str | None = None
    damaged: bool = False  # it stands for the part of a file that could not be read, so that the user is told


class RawTurn(NamedTuple):
    """A turn as the source has it. If its id comes again, the fields that are then set replace the earlier ones."""

    id: str  # the same on every reading, and unique in its session
    role: str  # user, assistant, tool, or summary (of a compaction)
    text: str  # for a tool, its input: the command, or else JSON
    time: str | None = None  # as `times.iso` gives it
    speaker: str | None = None
    tool: str | None = None
    output: str | None = None
    failed: bool = False
    files: Sequence[str] = ()  # those that the tool changed, as the host names them
    branch: str | None = None


class Batch(NamedTuple):
    turns: list[RawTurn]
    cursor: Json  # give it to the next `read` to go on after these turns
    done: bool  # nothing complete is left to read for now
    unreadable: int = 0  # records that were malformed or of an unknown shape, as opposed to known bookkeeping
    title: str | None = None  # a name that these records give the conversation
    disowned: Sequence[str] = ()  # the ids of what only looks like a turn, and may have been archived as one


class Reader(Protocol):
    def discover(self, env: Mapping[str, str]) -> Iterator[Transcript]:
        """Every conversation that the host keeps on this machine."""

    def at(self, path: str) -> Iterator[Transcript]:
        """The conversations in a file or folder that the user names."""

    def of_session(self, session: str, path: str | None, env: Mapping[str, str]) -> Iterator[Transcript]:
        """The conversation that a hook names, and its sub-agents'."""

    def read(self, transcript: Transcript, cursor: Json | None) -> Batch:
        """The next few megabytes. If the source was rewritten, this starts again from its beginning."""
