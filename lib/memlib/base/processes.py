"""Knowing a process again later. It takes Linux's /proc; elsewhere none is found, and none is known to be gone."""

from __future__ import annotations

import os
from contextlib import suppress

_MAX_GENERATIONS = 4  # a host may run a hook through a shell and a launcher


def _status(pid: int) -> tuple[str, int, str]:
    """Its program, its parent and when it started."""
    with open(f"/proc/{pid}/stat", "rb") as file:
        head, _, tail = file.read().decode(errors="replace").rpartition(")")
    fields = tail.split()
    if not fields or fields[0] == "Z":
        raise ProcessLookupError
    return head.partition("(")[2], int(fields[1]), fields[19]


def _place() -> list[str]:
    """Where a process id has its meaning: the machine, its boot, and the container or sandbox."""
    with open("/proc/sys/kernel/random/boot_id", "rb") as boot:
        return [os.uname().nodename, boot.read().decode().strip(), os.readlink("/proc/self/ns/pid")]


def ancestor(program: str) -> str | None:
    """A mark for `is_gone`, of the nearest process of this name above ours."""
    pid = os.getppid()
    with suppress(OSError):
        for _ in range(_MAX_GENERATIONS):
            name, parent, started = _status(pid)
            if name.lstrip(".").removesuffix(".exe") == program:
                return " ".join([*_place(), str(pid), started])
            pid = parent
    return None


def is_gone(mark: str) -> bool:
    """False wherever that cannot be known."""
    machine, boot, namespace, pid, started = mark.rsplit(" ", 4)
    try:
        here = _place()
    except OSError:
        return False
    if here != [machine, boot, namespace]:
        return here[0] == machine and here[1] != boot
    try:
        return _status(int(pid))[2] != started
    except OSError as error:
        return isinstance(error, (FileNotFoundError, ProcessLookupError))
