"""Finding and starting mem's own installed programs."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_owns_process = False  # mem is the program, and not a library in somebody else's


def find_program(name: str) -> str | None:
    """The path of `name` in the installation that is running.

    Going through the program, not `python -m`, keeps the environment that a Nix wrapper sets up.
    """
    caller = sys.argv[0] if sys.argv else ""
    beside = [sys.executable]
    if os.path.basename(caller).partition("-")[0] == "mem":
        beside.insert(0, caller)
    for folder in [*map(os.path.dirname, beside), *os.get_exec_path()]:
        path = os.path.join(folder, name)
        if folder and os.path.isfile(path) and os.access(path, os.X_OK):
            return os.path.abspath(path)
    return None


def start_detached(command: list[str], env: dict[str, str]) -> None:
    """Start a process that outlives this one and holds none of its streams."""
    import subprocess

    # The shell exits at once, so a long-lived caller is left with no child to reap.
    subprocess.run(
        ["/bin/sh", "-c", '"$@" &', "sh", *command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env=env,
        start_new_session=True,
        check=False,
    )


def prepare_process() -> None:
    """Settings for mem's own programs, which a library has no right to make."""
    global _owns_process
    _owns_process = True
    for variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"  # a pool takes longer to start than a search takes


@contextmanager
def own_variable(name: str, value: str) -> Iterator[None]:
    """Such a setting that the programs which mem starts later must not inherit. One that the user made stands."""
    if not _owns_process or name in os.environ:
        yield
        return
    os.environ[name] = value
    try:
        yield
    finally:
        os.environ.pop(name, None)
