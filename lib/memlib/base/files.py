"""Private folders, atomic writes, locks, and reading the files that people save."""

from __future__ import annotations

import codecs
import errno
import fcntl
import io
import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from memlib.base.errors import InvalidInputError, NotFoundError, write_failure
from memlib.base.ids import new_id


@contextmanager
def writing(path: str) -> Iterator[None]:
    """Turn a refused write to `path` into a clear error."""
    try:
        yield
    except OSError as error:
        raise write_failure(error, path) from error


def make_private_folder(path: str) -> None:
    """Create `path` and its missing parents with mode 0700. Folders that exist are left as they are."""
    if not os.path.isdir(path):
        make_private_folder(os.path.dirname(path))
        with writing(os.path.dirname(path)), suppress(FileExistsError):
            os.mkdir(path, 0o700)


def open_private(path: str, flags: int = os.O_RDWR) -> int:
    """A descriptor for `path`, which is created with mode 0600 if it is missing."""
    make_private_folder(os.path.dirname(path))
    with writing(path):
        return os.open(path, flags | os.O_CREAT | os.O_CLOEXEC | os.O_NONBLOCK, 0o600)


def regular_only(path: str, flags: int) -> int:
    """An `opener` for `open`. It refuses a named pipe or a device, which could keep its reader for ever."""
    descriptor = os.open(path, flags | os.O_NONBLOCK, 0o666)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(errno.EINVAL, "Not a regular file", path)
    return descriptor


def remove(*paths: str) -> None:
    for path in paths:
        with writing(path), suppress(FileNotFoundError):
            os.unlink(path)


def listing(folder: str) -> list[str]:
    """The paths in `folder`, sorted; none if there is no such folder."""
    try:
        return sorted(os.path.join(folder, name) for name in os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def has_content(path: str) -> bool:
    """Whether it is a plain file with something in it. A link to a device, or into /proc, could block a read."""
    return os.path.isfile(path) and os.path.getsize(path) > 0


def real_path(path: str) -> str:
    """`os.path.realpath`, but a chain of links too long for the system to follow stands for itself."""
    try:
        return os.path.realpath(path)
    except RecursionError:
        return os.path.abspath(path)


def is_project_file(path: str, root: str) -> bool:
    """Whether writing `path` would change only the work tree at `root`, wherever its links lead."""
    target, within = real_path(path), os.path.join(root, "")
    if real_path(target) != target:  # at a loop, `realpath` leaves the later links unresolved
        return False
    return target.startswith(within) and ".git" not in target.removeprefix(within).lower().split(os.sep)


@contextmanager
def replacing(path: str, mode: int = 0o600) -> Iterator[str]:
    """Yield an empty scratch file that takes the place of `path` only if the block succeeds.

    A symlink is written through, and an existing file keeps its mode.
    """
    target = os.path.realpath(path)
    scratch = f"{target}.{new_id()}.partial"
    os.close(open_private(scratch))
    try:
        with writing(path):
            yield scratch
            with open(scratch, "rb") as file:
                os.fsync(file.fileno())
            os.chmod(scratch, os.stat(target).st_mode & 0o777 if os.path.exists(target) else mode)
            os.replace(scratch, target)
    finally:
        remove(scratch)


def write_atomically(path: str, content: bytes, mode: int = 0o600) -> None:
    with replacing(path, mode) as scratch, open(scratch, "wb") as file:
        file.write(content)


@contextmanager
def scratch_file(beside: str) -> Iterator[IO[str]]:
    """A nameless private file, which vanishes even if the process is killed."""
    import tempfile

    folder = os.path.dirname(beside)
    make_private_folder(folder)
    with writing(folder), tempfile.TemporaryFile("w+", encoding="utf-8", dir=folder) as file:
        yield file


@contextmanager
def lock(path: str, *, wait: bool = True) -> Iterator[bool]:
    """Hold an exclusive lock, which the system frees if the process dies. Yields whether it was had."""
    descriptor = open_private(path)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            held = True
        except BlockingIOError:
            held = False
        yield held
    finally:
        os.close(descriptor)


@contextmanager
def open_text(source: str | io.BufferedReader, name: str | None = None) -> Iterator[IO[str]]:
    """Read a file or stream as UTF-8, UTF-16 or UTF-32, with any line endings."""
    name = name or str(source)
    try:
        stream = open(source, "rb") if isinstance(source, str) else source  # noqa: SIM115
    except FileNotFoundError:
        raise NotFoundError(f"there is no file {name}") from None
    except OSError as error:
        raise InvalidInputError(f"cannot read {name}: {error.strerror}") from None
    encoding = json.detect_encoding(stream.peek(4)[:4])  # by its BOM or its zero bytes; it suits any text
    with io.TextIOWrapper(stream, encoding=encoding) as text:
        try:
            yield text
        except UnicodeDecodeError:
            where = _first_bad_line(stream) if encoding.startswith("utf-8") and stream.seekable() else ""
            raise InvalidInputError(f"{name} is not UTF-8 text{where}", "Save it as UTF-8.") from None


def _first_bad_line(stream: io.BufferedReader) -> str:
    unread, number = stream.tell(), 1
    stream.seek(0)
    decoder = codecs.getincrementaldecoder("utf-8")()
    while unread > 0 and (piece := stream.readline(1 << 16)):
        try:
            number += decoder.decode(piece).count("\n")
        except UnicodeDecodeError:
            break
        unread -= len(piece)
    return f" (at line {number})"


def read_text(source: str | io.BufferedReader, limit: int, name: str | None = None) -> str:
    """All of a text file, refused if it is over `limit` characters."""
    with open_text(source, name) as file:
        text = file.read(limit + 1)
    if len(text) > limit:
        raise InvalidInputError(
            f"{name or source} is over the limit of {limit:,} characters", code="too_large"
        )
    return text


def read_bytes(stream: IO[bytes], limit: int) -> bytes:
    """Its first `limit` bytes. One `read(limit)` would reserve them all, which a cap on memory refuses."""
    kept = io.BytesIO()
    while piece := stream.read(min(limit - kept.tell(), 1 << 16)):
        kept.write(piece)
    return kept.getvalue()
