"""Finding and opening hosts' files."""

from __future__ import annotations

import os
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, BinaryIO

from memlib.base.errors import MemError
from memlib.base.files import regular_only
from memlib.base.record import Json
from memlib.hosts.transcripts.types import Transcript
from memlib.hosts.transcripts.values import parsed

MAX_RECORD_BYTES = 64 << 20
BATCH_BYTES = 2 << 20
CHUNK_BYTES = 1 << 20
MAX_UNPACKED_BYTES = 8 << 30
COMPRESSED = ".zst"
UNREADABLE = "unreadable_transcript"  # an error's code


def home_of(env: Mapping[str, str]) -> str:
    return env.get("HOME") or os.path.expanduser("~")


def folder(env: Mapping[str, str], variable: str, default: str) -> str:
    """The folder that a variable names, or else one in the home folder."""
    home, chosen = home_of(env), env.get(variable)
    if not chosen:
        return os.path.join(home, default)
    return os.path.abspath(home + chosen[1:] if chosen.startswith("~/") else chosen)


def children(path: str) -> list[str]:
    try:
        return [os.path.join(path, name) for name in sorted(os.listdir(path))]
    except (OSError, ValueError):
        return []


def files_under(path: str, *endings: str) -> Iterator[str]:
    """A file that is named outright may have any ending."""
    if os.path.isfile(path):
        yield os.path.abspath(path)
    elif os.path.isdir(path):
        for parent, folders, names in os.walk(os.path.abspath(path)):
            folders.sort()
            yield from (os.path.join(parent, name) for name in sorted(names) if name.endswith(endings))


def stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path).removesuffix(COMPRESSED))[0]


def transcript_of(host: str, path: str) -> Transcript | None:
    """What the file system alone says. None unless it is a plain file: opening a pipe would hang."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    version = f"{status.st_size}:{status.st_mtime_ns}"
    return (
        Transcript(host, stem(path), path, None, status.st_mtime, version)
        if stat.S_ISREG(status.st_mode)
        else None
    )


def cannot_read(path: str, reason: object) -> MemError:
    return MemError(f"cannot read {path}: {reason}", code=UNREADABLE)


def copy_unpacked(path: str, source: IO[bytes], copy: IO[bytes], enough: int | None = None) -> None:
    while (enough is None or copy.tell() < enough) and (chunk := source.read(CHUNK_BYTES)):
        if copy.tell() + len(chunk) > MAX_UNPACKED_BYTES:
            raise cannot_read(path, f"it unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB")
        copy.write(chunk)
    copy.flush()


@contextmanager
def _decompressed(path: str, file: BinaryIO, enough: int | None) -> Iterator[BinaryIO]:
    import zstandard

    with tempfile.TemporaryFile() as copy:
        try:
            with zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True) as source:
                copy_unpacked(path, source, copy, enough)
        except zstandard.ZstdError as error:
            raise cannot_read(path, error) from error
        copy.seek(0)
        yield copy


@contextmanager
def opened(path: str, enough: int | None = None) -> Iterator[BinaryIO]:
    """A compressed file is read through a nameless copy, which may end after `enough` bytes."""
    try:
        with open(path, "rb", opener=regular_only) as file:
            if path.endswith(COMPRESSED):
                with _decompressed(path, file, enough) as copy:
                    yield copy
            else:
                yield file
    except OSError as error:
        raise cannot_read(path, error.strerror or error) from error


def record_at(file: BinaryIO, offset: int, size: int) -> bytes | None:
    """None if it is too big to hold. The file's position stays as it is."""
    return os.pread(file.fileno(), size, offset) if size <= MAX_RECORD_BYTES else None


def beginning(path: str, size: int) -> bytes:
    """Empty if the file cannot be read."""
    try:
        with open(path, "rb", opener=regular_only) as file:
            return file.read(size) if os.fstat(file.fileno()).st_size > size else file.read()
    except (OSError, ValueError):
        return b""


def document(path: str) -> Json:
    """The object in a JSON file, or an empty one."""
    return (parsed(beginning(path, MAX_RECORD_BYTES)) or {}) if os.path.isfile(path) else {}
