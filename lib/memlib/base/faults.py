"""The plain file in which hooks record what went wrong. It must work when the database does not."""

from __future__ import annotations

import os
from contextlib import suppress

from memlib.base import files, times
from memlib.base.errors import MemError, explain
from memlib.base.paths import Paths
from memlib.base.text import one_line, printable

MAX_BYTES = 200_000
WARNING = "warning from "  # how the line starts, if the hook did its work all the same


def log_path(paths: Paths) -> str:
    return os.path.join(paths.data, "faults.log")


def record_error(paths: Paths, where: str, error: Exception) -> None:
    """With its traceback, on indented lines that `since` passes over."""
    import traceback

    record(paths, where, str(explain(error)), "".join(traceback.format_tb(error.__traceback__)))


def record_warning(paths: Paths, where: str, message: str) -> None:
    record(paths, WARNING + where, message)


def record(paths: Paths, where: str, message: str, frames: str = "") -> None:
    from memlib.base.secrets import redact

    line = f"{times.now()} {where}: {printable(one_line(redact(message)[0], 500))}\n{frames}"
    with (
        suppress(OSError, MemError),
        open(files.open_private(log_path(paths), os.O_WRONLY | os.O_APPEND), "ab") as log,
    ):
        log.write(line.encode(errors="replace"))
        if log.tell() > MAX_BYTES:
            os.replace(log_path(paths), log_path(paths) + ".old")


def since(paths: Paths, time: str) -> list[str]:
    """What was recorded from `time` on, oldest first and without the times."""
    try:
        with open(log_path(paths), encoding="utf-8", errors="replace", opener=files.regular_only) as log:
            return [line.partition(" ")[2].strip() for line in log if line[0] != " " and line >= time]
    except OSError:
        return []
