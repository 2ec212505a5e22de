"""What a branch has changed in anchored code, and whether that change has reached this worktree."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from weakref import WeakKeyDictionary

from memlib.base import files
from memlib.base.errors import StorageError
from memlib.base.git import TRUNKS, Checkout
from memlib.base.hashing import blake2b
from memlib.base.record import Json
from memlib.code.contents import Contents, contents_of
from memlib.store.workspace import Workspace

MAX_LINES = 40
MAX_FILE_BYTES = 2_500_000
GIT_SECONDS_IN_A_HOOK = 0.05  # each answer is kept, so the next hook gets further
_LOG = ("log", "--format=", "-p", "-U0", "--full-history", "--no-renames", "--no-color", "--ignore-missing")
_PLACES = ("refs/heads/", "refs/remotes/origin/", "refs/remotes/upstream/")


def _trunk_refs(checkout: Checkout) -> tuple[str | None, list[str]]:
    """The first of the usual names that exists, or else the remote's default; with its local and remote copies."""
    patterns = [place + name for place in _PLACES for name in (*TRUNKS, "HEAD")]
    lines = (checkout.git("for-each-ref", "--format=%(refname) %(symref)", *patterns) or "").splitlines()
    refs = dict(line.partition(" ")[::2] for line in lines)
    for name in TRUNKS:
        if found := [place + name for place in _PLACES if place + name in refs]:
            return name, found
    default = next(filter(None, refs.values()), None)
    return (default.split("/", 3)[-1], [default]) if default else (None, [])


def trunk_of(checkout: Checkout) -> str | None:
    return TRUNKS[0] if checkout.branch() == TRUNKS[0] else _trunk_refs(checkout)[0]


def is_on_trunk(checkout: Checkout) -> bool:
    """Where no trunk can be told, every branch counts as it."""
    return trunk_of(checkout) in (None, checkout.branch())


def fork_point(checkout: Checkout) -> str | None:
    """The last commit that HEAD shares with the trunk."""
    refs = _trunk_refs(checkout)[1]
    return checkout.git("merge-base", "HEAD", *refs) if refs else None


def read_file(checkout: Checkout, path: str) -> bytes | None:
    try:
        with open(os.path.join(checkout.root, path), "rb", opener=files.regular_only) as file:
            return file.read(min(os.fstat(file.fileno()).st_size, MAX_FILE_BYTES))
    except (OSError, ValueError):
        return None


def _hashes(lines: Iterable[bytes], sign: str) -> set[str]:
    """Whatever their layout, and without those that are only punctuation."""
    packed = (b"".join(line.split()) for line in lines if re.search(rb"[\w\x80-\xff]", line))
    return {sign + blake2b(line, digest_size=4).hexdigest() for line in packed}


def lines_of(data: bytes, contents: Contents | None, name: str) -> set[str]:
    """Of a symbol, or else of the whole file, each as if it had been added."""
    lines = data.split(b"\n")
    if name:
        span = contents.spans.get(name) if contents else None
        lines = lines[span.line - 1 : span.end_line] if span else []
    return _hashes(lines, "+")


def changed_lines(
    checkout: Checkout, fork: str, targets: Iterable[str], now: set[str], earlier: Json
) -> list[str]:
    """Those added since `fork`, or else those removed. Any that the `earlier` truth did not have are preferred."""
    before: set[str] = set()
    for target in targets:
        path, _, name = target.partition("::")
        if data := checkout.blob(fork, path):
            before |= lines_of(data, contents_of(path, data) if name else None, name)
    added, removed = now - before, {"-" + line[1:] for line in before - now}
    known = set(earlier.get("lines", []))
    return sorted(added - known or removed - known or added or removed)[:MAX_LINES]


def mostly(lines: list[str], among: set[str]) -> bool:
    """A branch goes on changing after a correction, and a merge may change it further."""
    return 2 * len(among.intersection(lines)) >= len(lines)


class History:
    """The changes that a worktree's present commit has had. Git's answers are kept, so that a hook asks once."""

    def __init__(self, checkout: Checkout, cache: str, seconds: float) -> None:
        name = blake2b(os.fsencode(checkout.root), digest_size=10).hexdigest()
        self._checkout, self._seconds = checkout, seconds
        self._path, self.commit = os.path.join(cache, "contents", f"{name}.landed"), checkout.commit()
        self._answers: dict[str, bool] = {}
        self._changes: dict[tuple[str, ...], set[str] | None] = {}
        with suppress(OSError, ValueError, TypeError), open(self._path, "rb") as file:
            if file.readline().strip().decode() == self.commit:
                self._answers = dict(map(json.loads, file))

    def has(self, fork: str, targets: Iterable[str], lines: list[str]) -> bool | None:
        """None if git could not tell, or there is no time to ask."""
        if lines and fork == self.commit:
            return False
        paths = sorted({target.partition("::")[0] for target in targets}) if lines else []
        question = blake2b(json.dumps([fork, paths, lines]).encode(), digest_size=8).hexdigest()
        if question not in self._answers and self._seconds > 0:
            start = time.monotonic()
            answer = self._has_lines(fork, paths, lines) if lines else self._has_commit(fork)
            if answer is not None:
                self._keep(question, answer)
            self._seconds -= time.monotonic() - start
        return self._answers.get(question)

    def _has_commit(self, commit: str) -> bool | None:
        ahead = self._checkout.git("rev-list", "-1", commit, "--not", "HEAD", "--")
        return None if ahead is None else not ahead

    def _has_lines(self, fork: str, paths: list[str], lines: list[str]) -> bool | None:
        if (fork, *paths) not in self._changes:
            patches = self._checkout.output("--literal-pathspecs", *_LOG, "HEAD", "--not", fork, "--", *paths)
            self._changes[fork, *paths] = None if patches is None else _changes_in(patches.split(b"\n"))
        changes = self._changes[fork, *paths]
        return None if changes is None else mostly(lines, changes)

    def _keep(self, question: str, answer: bool) -> None:
        mode, start = (os.O_APPEND, "") if self._answers else (os.O_TRUNC, f"{self.commit}\n")
        self._answers[question] = answer
        with (
            suppress(OSError, StorageError),
            open(files.open_private(self._path, os.O_WRONLY | mode), "w") as file,
        ):
            file.write(f"{start}{json.dumps([question, answer])}\n")


def _changes_in(patch: list[bytes]) -> set[str]:
    added, removed = ([line[1:] for line in patch if line.startswith(sign)] for sign in (b"+", b"-"))
    return _hashes(added, "+") | _hashes(removed, "-")


_histories: WeakKeyDictionary[Workspace, History] = WeakKeyDictionary()


def history_of(workspace: Workspace, checkout: Checkout) -> History:
    """One for each workspace, so that all the steps of a hook share its time for git."""
    if workspace not in _histories or _histories[workspace].commit != checkout.commit():
        seconds = GIT_SECONDS_IN_A_HOOK if workspace.in_hook else float("inf")
        _histories[workspace] = History(checkout, workspace.paths.cache, seconds)
    return _histories[workspace]
