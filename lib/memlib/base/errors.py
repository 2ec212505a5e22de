"""The errors that mem raises on purpose. Each names a cause, and a cure where there is one."""

from __future__ import annotations

import errno


class MemError(Exception):
    """A failure that the user can act on. `code` is stable; `message` and `hint` are for people."""

    code = "failed"

    def __init__(self, message: str, hint: str = "", *, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        if code:
            self.code = code

    def __str__(self) -> str:
        return f"{self.message.rstrip('.')}. {self.hint}" if self.hint else self.message


class InvalidInputError(MemError):
    """A value, text or file that mem cannot accept."""

    code = "invalid_input"


class UnknownChoiceError(InvalidInputError):
    """A word that is not one of a fixed few."""

    word = ""


class NotFoundError(MemError):
    """No memory, scope or file has the given name."""

    code = "not_found"


class ConflictError(MemError):
    """Another writer came first."""

    code = "conflict"


class StorageError(MemError):
    """The database or the disk refused."""

    code = "storage"


class ModelError(MemError):
    """The embedding model cannot be had or used."""

    code = "model"


class GitError(MemError):
    """Git is missing, failed or took too long."""

    code = "git_failed"


def disk_full(path: object) -> StorageError:
    return StorageError(f"no space left to write {path}", "Free some space and try again.", code="disk_full")


def read_only(path: object) -> StorageError:
    return StorageError(
        f"cannot write to {path}: it is read-only",
        "In an agent's sandbox, use mem's MCP tools (`remember` saves). "
        "Otherwise mend the permissions, or set MEM_HOME to a writable folder.",
        code="read_only",
    )


def write_failure(error: OSError, path: object) -> StorageError:
    """What to tell the user when the system refuses a write to `path`."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return disk_full(path)
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return read_only(path)
    return StorageError(f"cannot write to {path}: {error.strerror or error}")


def explain(error: Exception) -> MemError:
    """Any exception as a MemError, for the error boundary of a program."""
    if isinstance(error, MemError):
        return error
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return StorageError(f"{where}{error.strerror or error}")
    return MemError(
        f"unexpected {type(error).__name__}: {error}",
        "This is a fault in mem. Set MEM_DEBUG=1 for a traceback to report.",
        code="internal",
    )
