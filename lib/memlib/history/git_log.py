"""Reading commits from git. Nothing is fetched, so a partial clone gives what it has."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from memlib.base import times
from memlib.base.errors import GitError
from memlib.base.git import Checkout
from memlib.history.lines import HUNK_HEADINGS, Change

SECONDS = 120  # for one run of git
MAX_MESSAGE_CHARACTERS = 20_000
MAX_HUNK_LINES = 400
MAX_LINE_BYTES = 400
_LOG = ["log", "--no-walk=unsorted", "--stdin", "--no-show-signature", "--no-notes", "--no-color", "--root"]
_DIFF_SETTINGS = {
    "core.attributesFile": os.path.join(os.path.dirname(__file__), "diff.attributes"),
    "diff.mem.xfuncname": HUNK_HEADINGS,
    "core.quotePath": "false",
    "core.bigFileThreshold": "1m",  # a larger file counts as binary
    "diff.interHunkContext": "0",
}
# Each needs less than the one before: the files' contents, their trees, or only the commits.
_WAYS_TO_LIST = (["--name-status", "-M", "-l200"], ["--name-status", "-M100%"], ["--no-patch"])


class LoggedCommit(NamedTuple):
    hash: str
    time: str
    author: str
    message: str
    paths: list[str]  # none for a merge
    renames: dict[str, str]  # the old name of each new one


def _hashes(checkout: Checkout, *revisions: str) -> list[str] | None:
    printed = checkout.output("rev-list", *revisions, "--", seconds=SECONDS)
    return None if printed is None else printed.decode().split()


def commits_in(checkout: Checkout, head: str, besides: str | None = None) -> list[str] | None:
    """Newest first. None if git cannot tell, as when `besides` is gone."""
    return _hashes(checkout, head, f"^{besides}") if besides else _hashes(checkout, head)


def shallow_ends(checkout: Checkout) -> str:
    """The commits at which a shallow clone's history is cut off."""
    with suppress(OSError), open(os.path.join(checkout.common_dir, "shallow"), errors="replace") as file:
        return file.read()
    return ""


def read_commits(checkout: Checkout, hashes: Sequence[str]) -> list[LoggedCommit]:
    form = ["-z", "--encoding=UTF-8", "--format=%x00%H%x00%at%x00%an%x00%B"]
    for way in _WAYS_TO_LIST:
        printed = checkout.output(*_LOG, *form, *way, stdin="\n".join(hashes).encode(), seconds=SECONDS)
        if printed is not None:
            return list(_commits(printed.decode(errors="replace").split("\0"), set(hashes)))
    return []


def _commits(fields: list[str], hashes: set[str]) -> Iterator[LoggedCommit]:
    """No field can hold a NUL, and each commit's hash follows an empty one."""
    starts = [at for at, field in enumerate(fields) if field in hashes and not fields[at - 1].strip()]
    for start, end in zip(starts, [*starts[1:], len(fields)], strict=False):
        name, seconds, author, message, *rest = fields[start:end]
        paths, renames, listed = [], {}, iter(rest)
        for status in map(str.strip, listed):
            if status.startswith("R"):
                old, new = next(listed), next(listed)
                renames[new] = old
                paths.append(new)
            elif status:
                paths.append(next(listed))
        time = times.iso(min(int(seconds), 2**32) if seconds.isdecimal() else 0)
        yield LoggedCommit(name, time, author, message[:MAX_MESSAGE_CHARACTERS].strip(), paths, renames)


def read_changes(checkout: Checkout, hashes: Sequence[str]) -> dict[str, dict[str, Change]]:
    """For each commit, what it did to each file. Git stops at the first whose contents a partial clone lacks."""
    if not hashes:
        return {}
    settings = [word for name, value in _DIFF_SETTINGS.items() for word in ("-c", f"{name}={value}")]
    form = ["--format=commit %H", "-p", "-U0", "-M", "--no-prefix", "--no-ext-diff", "--no-textconv"]
    reader, unfinished = _PatchReader(), b""
    with suppress(GitError):
        for piece in checkout.stream(
            *settings, *_LOG, *form, stdin="\n".join(hashes).encode(), seconds=SECONDS
        ):
            *lines, unfinished = (unfinished[:MAX_LINE_BYTES] + piece).split(b"\n")
            for line in lines:
                reader.read(line[:MAX_LINE_BYTES].decode(errors="replace").rstrip("\r"))
    reader.end_hunk()
    return reader.commits


class _PatchReader:
    def __init__(self) -> None:
        self.commits: dict[str, dict[str, Change]] = {}
        self._files: dict[str, Change] = {}
        self._path = ""
        self._heading: str | None = None  # none outside a hunk
        self._sides: dict[str, list[str]] = {"-": [], "+": []}

    def read(self, line: str) -> None:
        if self._heading is not None and line.startswith(("-", "+", "\\")):
            if line[0] != "\\" and len(self._sides[line[0]]) < MAX_HUNK_LINES:
                self._sides[line[0]].append(line[1:])
            return
        self.end_hunk()
        if line.startswith("@@"):
            self._heading = line.partition(" @@")[2][1:]
        elif line.startswith(("--- ", "+++ ")) and line[4:] != "/dev/null":
            self._path = line[4:].removesuffix("\t")
        elif line.startswith("commit "):
            self._files = self.commits[line.removeprefix("commit ")] = {}

    def end_hunk(self) -> None:
        if self._heading is not None:
            change = self._files.setdefault(self._path, Change())
            change.replace(self._sides["-"], self._sides["+"], self._heading)
            self._heading, self._sides = None, {"-": [], "+": []}
