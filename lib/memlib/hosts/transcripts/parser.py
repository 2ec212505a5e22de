"""What the parsers of all hosts' records share: ids, and pairing calls with their results."""

from __future__ import annotations

import re
from typing import BinaryIO, ClassVar

from memlib.base.hashing import blake2b
from memlib.base.record import Json
from memlib.hosts.transcripts.calls import Call
from memlib.hosts.transcripts.places import record_at
from memlib.hosts.transcripts.types import Batch, RawTurn, Transcript
from memlib.hosts.transcripts.values import parsed

AGENT = "agent"  # the speaker of a task that one agent gives another
_OPEN_CALLS = 200  # an interrupted call is never answered, and the cursor must not grow
_HEAD_BYTES = 400


def digest(data: str | bytes) -> str:
    return blake2b(
        data.encode(errors="replace") if isinstance(data, str) else data, digest_size=8
    ).hexdigest()


class Parser:
    """Turns one batch of records into turns.

    `state` goes into the cursor. That is stored without redaction, so it holds ids, offsets and digests, never text.
    """

    bookkeeping: ClassVar[re.Pattern[bytes] | None] = None  # the start of a line that is not worth parsing

    def __init__(self, transcript: Transcript, state: Json, file: BinaryIO) -> None:
        self.transcript, self.state, self._file = transcript, dict(state), file
        self.turns: dict[str, RawTurn] = {}
        self.unreadable = 0
        self.title: str | None = None
        self.disowned: list[str] = []
        self._open: dict[str, list[int]] = dict(self.state.pop("open", {}))  # where each unanswered call is
        self._calls: dict[str, Call] = {}
        self._line, self._offset = b"", 0

    def take(self, record: Json) -> bool:
        """Returns whether the record was understood."""
        raise NotImplementedError

    def feed(self, line: bytes | None, offset: int) -> None:
        if line is None:
            self.unreadable += 1
        elif not (line.isspace() or (self.bookkeeping and self.bookkeeping.match(line, 0, _HEAD_BYTES))):
            self._line, self._offset = line, offset
            record = parsed(line)
            if record is None or not self.take(record):
                self.unreadable += 1

    def saved(self) -> Json:
        return self.state | {"open": self._open}

    def name(self, given: object, time: str | None) -> str:
        """The record's own id, or one made from its bytes. Without a time, equal records differ by their count."""
        if given and isinstance(given, str):
            return given
        if time:
            return digest(self._line.strip())
        self.state["unnamed"] = self.state.get("unnamed", 0) + 1
        return f"{digest(self._line.strip())}-{self.state['unnamed']}"

    def disown_all(self) -> None:
        """The host holds this conversation for its own ends."""
        self.state["internal"] = True

    def add(self, turn: RawTurn) -> None:
        if turn.role == "tool" or turn.text.strip():
            self.turns[turn.id] = turn
        else:
            self.disowned.append(turn.id)

    def batch(self, cursor: Json, done: bool) -> Batch:
        if self.state.get("internal"):
            return Batch([], cursor, done, disowned=[*self.disowned, *self.turns])
        return Batch(list(self.turns.values()), cursor, done, self.unreadable, self.title, self.disowned)

    def complete(self, call: Call | None, output: str, failed: bool) -> None:
        """For a record that has both a call and its result."""
        if call:
            self.add(call.finished(output, failed))

    def begin(self, call: Call | None) -> None:
        if call:
            name = call.turn.id
            self.turns.setdefault(name, call.turn)
            self._calls[name], self._open[name] = call, self.place
            if len(self._open) > _OPEN_CALLS:
                del self._open[next(iter(self._open))]

    def answered(self, name: str) -> Call | None:
        """The call that a result belongs to. A result whose call is unknown is dropped: it may be mem's own."""
        place = self._open.pop(name, None)
        if not place:
            return None
        if name not in self._calls:
            earlier = type(self)(self.transcript, self.state, self._file)
            earlier.feed(record_at(self._file, *place), place[0])
            self._calls |= earlier._calls
        return self._calls.get(name)

    @property
    def place(self) -> list[int]:
        """Where the current record is."""
        return [self._offset, len(self._line)]

    def record_in(self, place: list[int]) -> Json:
        return parsed(record_at(self._file, *place)) or {}
