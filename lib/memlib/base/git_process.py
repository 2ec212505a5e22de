"""Running git in a repository that a stranger may have written. It ends in time, fetches nothing, and runs none of
the programs that attributes or settings name."""

from __future__ import annotations

import os
import select
import selectors
import signal
import subprocess
import time
from collections.abc import Generator, Sequence
from contextlib import suppress

from memlib.base import deadlines
from memlib.base.errors import GitError

_REDIRECTING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")
_VARIABLES = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # for a git that is too old to know the one above
    "GIT_OPTIONAL_LOCKS": "0",
}
_SETTINGS = (
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "diff.submodule=short",
    # Each of these could have a signature checked, or a merge redone, by a program of the repository's choice.
    "log.showSignature=false",
    "format.pretty=medium",
    "log.diffMerges=separate",
)
_PLAIN_DIFF = ("--no-ext-diff", "--no-textconv")
_NOT_IN_SUBMODULES = "--ignore-submodules=dirty"  # which have settings of their own
_OPTIONS = {
    "blame": ("--no-textconv",),
    "diff": (*_PLAIN_DIFF, _NOT_IN_SUBMODULES),
    "log": _PLAIN_DIFF,
    "show": _PLAIN_DIFF,
    "status": (_NOT_IN_SUBMODULES,),
}
_FILTERING_COMMANDS = ("blame", "diff", "diff-files", "diff-index", "status")  # they read the working tree
_PIECE_BYTES = 1 << 16
_POLL_SECONDS = 0.1

# A command may ask git hundreds of things, and must not wait out the limit for each.
_STALLS_BEFORE_REST = 2
_REST_SECONDS = 30
_stalls: dict[str, list[float]] = {}  # for each checkout, when git timed out since it last answered


def stream(root: str, arguments: Sequence[str], stdin: bytes, seconds: float) -> Generator[bytes, None, None]:
    at = _command_position(arguments)
    command = arguments[at]
    env = {name: value for name, value in os.environ.items() if name not in _REDIRECTING_VARIABLES}
    if command in _FILTERING_COMMANDS:
        _switch_off_filters(root, env, seconds)
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    line = ["git", *settings, *arguments[: at + 1], *_OPTIONS.get(command, ()), *arguments[at + 1 :]]
    try:
        if _is_resting(root):
            raise TimeoutError
        status = yield from _run(line, root, env | _VARIABLES, stdin, deadlines.allowance(seconds))
    except TimeoutError:
        if not _is_resting(root):
            _stalls.setdefault(root, []).append(time.monotonic())
        deadlines.give_up("waiting for git")
        raise GitError(f"`git {command}` took too long in {root}", code="git_timeout") from None
    except (OSError, ValueError) as error:
        raise GitError(f"git cannot be run in {root}: {error}") from None
    _stalls.pop(root, None)
    if status:
        raise GitError(f"`git {command}` failed in {root}", "Run `git status` there to see why.")


def _is_resting(root: str) -> bool:
    stalls = _stalls.get(root, [])
    return len(stalls) >= _STALLS_BEFORE_REST and time.monotonic() < stalls[-1] + _REST_SECONDS


def _command_position(arguments: Sequence[str]) -> int:
    at = 0
    while at < len(arguments) - 1 and arguments[at].startswith("-"):
        at += 2 if arguments[at] in ("-c", "-C") else 1
    return at


def _switch_off_filters(root: str, env: dict[str, str], seconds: float) -> None:
    """Git has no switch for them all, so each is emptied by name. Unlike `-c`, variables can hold any name."""
    names = os.fsdecode(b"".join(stream(root, ["config", "-z", "--name-only", "--list"], b"", seconds)))
    count = int(env.get("GIT_CONFIG_COUNT") or 0)
    for name in names.split("\0"):
        if name.startswith("filter."):
            env |= {f"GIT_CONFIG_KEY_{count}": name, f"GIT_CONFIG_VALUE_{count}": ""}
            count += 1
    env["GIT_CONFIG_COUNT"] = str(count)


def _run(
    line: list[str], root: str, env: dict[str, str], stdin: bytes, seconds: float
) -> Generator[bytes, None, int]:
    """Yields the output and returns the status. Whatever git has started ends with it."""
    end = time.monotonic() + seconds
    with subprocess.Popen(
        line,
        cwd=root,
        env=env,
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        process_group=0,
    ) as process:
        try:
            yield from _exchange(process, memoryview(stdin), end)
            return process.wait(max(end - time.monotonic(), _POLL_SECONDS))
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def _exchange(
    process: subprocess.Popen[bytes], unsent: memoryview, end: float
) -> Generator[bytes, None, None]:
    assert process.stdin
    assert process.stdout
    with selectors.PollSelector() as selector:
        selector.register(process.stdin, selectors.EVENT_WRITE)
        selector.register(process.stdout, selectors.EVENT_READ)
        while (left := end - time.monotonic()) > 0:
            has_ended = process.poll() is not None
            ready = [key.fileobj for key, _ in selector.select(0 if has_ended else min(left, _POLL_SECONDS))]
            if process.stdin in ready:
                try:
                    unsent = unsent[process.stdin.write(unsent[: select.PIPE_BUF]) :]
                except BrokenPipeError:
                    unsent = unsent[:0]
                if not unsent:
                    selector.unregister(process.stdin)
                    process.stdin.close()
            if process.stdout in ready:
                if not (piece := process.stdout.read(_PIECE_BYTES)):
                    return
                yield piece
            elif has_ended:  # something that git started still holds the pipe
                return
    raise TimeoutError
