"""A chat service's data export: `conversations.json` or its numbered parts, loose or zipped."""

from __future__ import annotations

import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import BinaryIO, ClassVar, NamedTuple

from memlib.base.errors import MemError
from memlib.base.record import Json
from memlib.hosts.transcripts.parser import digest
from memlib.hosts.transcripts.places import (
    cannot_read,
    copy_unpacked,
    files_under,
    opened,
    record_at,
    transcript_of,
)
from memlib.hosts.transcripts.spans import objects_from
from memlib.hosts.transcripts.types import Batch, RawTurn, Transcript
from memlib.hosts.transcripts.values import parsed

_PART = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json")
_ZIP_DEPTH = 3  # zips in zips


class Label(NamedTuple):
    session: str
    title: str
    modified: float | None


class _Index(NamedTuple):
    """Where each conversation of one file is, so that reading them all takes one pass in any order."""

    version: str
    places: dict[str, tuple[int, int]]
    transcripts: list[Transcript]


class ExportReader:
    host: ClassVar[str]

    def __init__(self) -> None:
        self._indexes: dict[str, _Index] = {}
        self._unpacked: tuple[Transcript, BinaryIO] | None = None

    def label(self, conversation: Json) -> Label | None:
        """None unless it is one of this service's conversations."""
        raise NotImplementedError

    def turns(self, conversation: Json) -> tuple[list[RawTurn], int]:
        """And how many messages were of an unknown shape."""
        raise NotImplementedError

    def discover(self, env: Mapping[str, str]) -> Iterator[Transcript]:
        """An export has no usual place."""
        return iter(())

    def of_session(self, session: str, path: str | None, env: Mapping[str, str]) -> Iterator[Transcript]:
        return (found for found in (self.at(path) if path else ()) if found.session == session)

    def at(self, path: str) -> Iterator[Transcript]:
        parts = [file for file in files_under(path, ".json") if os.path.isfile(path) or _PART.fullmatch(file)]
        # A browser may unpack only the outer zip. Some of those in it hold no conversations.
        for file in parts or files_under(path, ".zip"):
            if whole := transcript_of(self.host, file):
                try:
                    index = self._index(whole)
                except MemError:
                    yield whole._replace(damaged=True)  # `read` reports it
                else:
                    yield from index.transcripts if parts or index.places else ()

    def read(self, transcript: Transcript, cursor: Json | None) -> Batch:
        whole = transcript_of(self.host, transcript.path)
        if not whole:
            raise cannot_read(transcript.path, "no such file")
        place = self._index(whole).places.get(transcript.session)
        with self._open(whole) as file:
            record = place and record_at(file, *place)
        if not record:
            return Batch([], {}, True, 1)
        after = {"read": digest(record)}
        turns, unreadable = (
            ([], 0) if (cursor or {}).get("read") == after["read"] else self.turns(parsed(record) or {})
        )
        return Batch(turns, after, True, unreadable)

    def _index(self, whole: Transcript) -> _Index:
        index = self._indexes.get(whole.path)
        if index and index.version == whole.version:
            return index
        index, damaged = _Index(whole.version, {}, []), False
        with self._open(whole) as file:
            for place in objects_from(file, 0):
                record = record_at(file, *place) or b""
                label = self.label(parsed(record) or {})
                if not label:
                    damaged = True
                    continue
                modified = label.modified or whole.modified
                found = Transcript(self.host, label.session, whole.path, None, modified, digest(record))
                index.places[label.session] = place
                index.transcripts.append(found._replace(title=label.title or None))
        if damaged or not index.transcripts:
            index.transcripts.append(whole._replace(damaged=True))
        self._indexes[whole.path] = index
        return index

    @contextmanager
    def _open(self, whole: Transcript) -> Iterator[BinaryIO]:
        with opened(whole.path) as file:
            if file.read(2) != b"PK":
                yield file
                return
            if self._unpacked and self._unpacked[0] != whole:
                self._unpacked[1].close()
                self._unpacked = None
            self._unpacked = self._unpacked or (whole, _unpack(whole.path, file))
            yield self._unpacked[1]


def _unpack(path: str, file: BinaryIO) -> BinaryIO:
    """All the parts, in a file without a name: each step back in a zip would inflate it from the start."""
    with ExitStack() as on_failure:
        copy = on_failure.enter_context(tempfile.TemporaryFile())
        try:
            _copy_parts(path, file, copy, _ZIP_DEPTH)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise cannot_read(path, error) from error
        on_failure.pop_all()
    return copy


def _copy_parts(path: str, file: BinaryIO, copy: BinaryIO, depth: int) -> None:
    with zipfile.ZipFile(file) as archive:
        names = sorted(archive.namelist())
        parts = [name for name in names if _PART.fullmatch(name)]
        for name in parts:
            with archive.open(name) as part:
                copy_unpacked(path, part, copy)
        if parts or depth == 1:  # a zip beside the conversations is an attachment
            return
        for name in names:
            if name.lower().endswith(".zip"):
                with archive.open(name) as packed, tempfile.TemporaryFile() as inner:
                    copy_unpacked(path, packed, inner)
                    if zipfile.is_zipfile(inner):
                        _copy_parts(path, inner, copy, depth - 1)
