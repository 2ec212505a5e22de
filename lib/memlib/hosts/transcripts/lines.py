"""Reading on in a file of JSON lines, from where the last reading stopped."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import BinaryIO, ClassVar

from memlib.base.errors import MemError
from memlib.base.hashing import blake2b
from memlib.base.record import Json
from memlib.hosts.transcripts.forks import Origin, without_copies
from memlib.hosts.transcripts.parser import Parser
from memlib.hosts.transcripts.places import (
    BATCH_BYTES,
    CHUNK_BYTES,
    MAX_RECORD_BYTES,
    files_under,
    opened,
    transcript_of,
)
from memlib.hosts.transcripts.types import Batch, RawTurn, Transcript
from memlib.hosts.transcripts.values import mapping, parsed

_CHECKED_BYTES = 4096


def _lines(file: BinaryIO, offset: int) -> Iterator[tuple[bytes | None, int]]:
    """Each whole line, or None for one too long to hold, with the offset after it."""
    file.seek(offset)
    while chunk := file.readline(CHUNK_BYTES):
        line: bytes | None = chunk
        size = len(chunk)
        if chunk[-1] != 10:
            while chunk and chunk[-1] != 10:
                chunk = file.readline(CHUNK_BYTES)
                size += len(chunk)
            line = None
            if size <= MAX_RECORD_BYTES:
                file.seek(offset)
                line = file.read(size)
            # Some writers put the newline before a record. An object that parses cannot be half of one.
            if not chunk and parsed(line) is None:
                return
        offset += size
        yield line, offset


def _check(file: BinaryIO, offset: int) -> str:
    """Stands for all that is before `offset`, at the cost of its two ends."""
    size = min(offset, _CHECKED_BYTES)
    ends = os.pread(file.fileno(), size, 0) + os.pread(file.fileno(), size, offset - size)
    return blake2b(ends, digest_size=8).hexdigest()


def first_record(path: str, holding: bytes = b"") -> Json:
    """The first object near the start of a file whose line has these bytes, or an empty one."""
    try:
        with opened(path, CHUNK_BYTES) as file:
            for line, end in _lines(file, 0):
                if line and holding in line and (record := parsed(line)):
                    return record
                if end > 4 * BATCH_BYTES:
                    break
    except MemError:
        pass  # `read` reports it
    return {}


class LineReader:
    """A reader for a host that keeps each conversation in a file of its own."""

    host: ClassVar[str]
    parser: ClassVar[type[Parser]]
    endings: ClassVar[tuple[str, ...]] = (".jsonl",)

    def roots(self, env: Mapping[str, str]) -> list[str]:
        """The folders that hold the host's transcripts."""
        raise NotImplementedError

    def describe(self, found: Transcript) -> Transcript:
        """Add what the file's place and its first records tell."""
        raise NotImplementedError

    def origin(self, transcript: Transcript) -> Origin | None:
        """What a fork was copied from, if the host still has that."""
        return None

    def discover(self, env: Mapping[str, str]) -> Iterator[Transcript]:
        for root in self.roots(env):
            yield from self.at(root)

    def at(self, path: str) -> Iterator[Transcript]:
        for file in files_under(path, *self.endings):
            if found := transcript_of(self.host, file):
                yield self.describe(found)

    def locate(self, session: str, path: str | None, env: Mapping[str, str]) -> list[str]:
        """The file that a hook names, or if it is not there, those named after the session."""
        if path and os.path.isfile(path):
            return [path]
        files = (file for root in self.roots(env) for file in files_under(root, *self.endings))
        names = tuple(f"{mark}{session}{ending}" for mark in "/-" for ending in self.endings)
        return [file for file in files if session and file.endswith(names)]

    def read(self, transcript: Transcript, cursor: Json | None) -> Batch:
        batch = self._read_lines(transcript, cursor)
        if batch.cursor["copied"] is None or not batch.turns:
            return batch
        origin = self.origin(transcript)
        return without_copies(batch, self._all_turns(origin.transcript) if origin else (), origin)

    def _all_turns(self, transcript: Transcript) -> Iterator[RawTurn]:
        batch = Batch([], {}, done=False)
        with suppress(MemError):  # the fork then keeps its copy
            while not batch.done:
                batch = self._read_lines(transcript, batch.cursor)
                yield from batch.turns

    def _read_lines(self, transcript: Transcript, cursor: Json | None) -> Batch:
        with opened(transcript.path) as file:
            cursor = cursor or {}
            start = cursor.get("offset")
            size = os.fstat(file.fileno()).st_size
            if not (
                isinstance(start, int) and 0 <= start <= size and cursor.get("check") == _check(file, start)
            ):
                start, cursor = 0, {}
            parser, offset, done = self.parser(transcript, mapping(cursor.get("state")), file), start, True
            for line, end in _lines(file, start):
                parser.feed(line, offset)
                offset = end
                if end - start >= BATCH_BYTES and end < size:
                    done = False
                    break
            after = {"offset": offset, "check": _check(file, offset), "state": parser.saved()}
        return parser.batch(after | {"copied": cursor.get("copied", 0)}, done)
