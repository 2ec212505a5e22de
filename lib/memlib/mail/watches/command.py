"""Running a watched command. Its output goes nowhere, and nothing that it starts outlives it."""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress

from memlib.base.errors import InvalidInputError, NotFoundError
from memlib.base.paths import Environment
from memlib.base.text import one_line
from memlib.mail.watches.table import Watch

_GLANCE_SECONDS = 0.25
# Standard input is a pipe that only the poller holds, so it closes even if the poller is killed outright.
_WITH_LIFELINE = 'exec 3<&0 </dev/null; ( { read -r _ <&3; kill -s KILL 0; } & ); exec "$@" 3<&-'


def _shell(path: str) -> str:
    return shutil.which("bash", path=path) or "/bin/sh"


def check(command: str, path: str, env: Environment) -> None:
    """Refuse, without running it, a command that could never succeed."""

    def succeeds(*arguments: str) -> bool:
        done = subprocess.run([_shell(path), *arguments], env={**env, "PATH": path}, capture_output=True)
        return done.returncode == 0

    if not succeeds("-n", "-c", "--", command):
        raise InvalidInputError(f"the shell cannot read {one_line(command, 60)!r}", "Check its quotes.")
    # A program that is given by its path may be the very thing that is being waited for.
    program = re.match(r"([\w.+-]+)(?:\s+(?![\s(])|$)", command)
    if program and not succeeds("-c", 'command -v -- "$0"', program[1]):
        raise NotFoundError(f"there is no program `{program[1][:60]}`", "Check its spelling and your PATH.")


def run(watch: Watch, folder: str, env: Environment, is_called_off: Callable[[], bool]) -> int | None:
    """The exit status, as a shell gives it; None if it ran out of time or was called off."""
    deadline = time.monotonic() + watch.timeout
    with subprocess.Popen(
        ["/bin/sh", "-c", _WITH_LIFELINE, "sh", _shell(watch.path), "-c", "--", watch.target],
        cwd=folder,
        env={**env, "PATH": watch.path, "PWD": folder},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        try:
            while time.monotonic() < deadline and not is_called_off():
                with suppress(subprocess.TimeoutExpired):
                    status = process.wait(_GLANCE_SECONDS)
                    return status if status >= 0 else 128 - status
            return None
        finally:
            _kill_family(process.pid)


def _kill_family(leader: int) -> None:
    """Its process group is not enough: `timeout` leaves the group, and `setsid` the session too."""
    parents = _parents()
    family = set()
    for pid in parents:
        with suppress(OSError):
            if os.getsid(pid) == leader:
                family.add(pid)
    while children := {pid for pid, parent in parents.items() if parent in family} - family:
        family |= children
    for pid in (-leader, *family):
        with suppress(OSError):
            os.kill(pid, signal.SIGKILL)


def _parents() -> dict[int, int]:
    parents = {}
    if os.path.exists("/proc/self/stat"):
        for name in filter(str.isdecimal, os.listdir("/proc")):
            with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
                parents[int(name)] = int(stat.read().rpartition(b")")[2].split()[1])
    else:
        with suppress(OSError):
            table = subprocess.run(["/bin/ps", "-A", "-o", "pid=", "-o", "ppid="], capture_output=True).stdout
            parents = {int(pid): int(parent) for pid, parent in map(bytes.split, table.splitlines())}
    return parents
