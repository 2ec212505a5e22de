"""The versions of anchored code in git. They are known by fingerprint, which outlasts a squash or a rebase."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from memlib.base import deadlines, times
from memlib.base.git import Checkout
from memlib.base.record import Json
from memlib.code.contents import MAX_BYTES, Contents, contents_of, past_contents
from memlib.code.source import decoded
from memlib.memories.anchors.drift.model import ChangeCommit, Code

MAX_COMMITS = 300  # of one file
HURRIED_COMMITS = 12
SPARED_SECONDS = 1.5  # of a deadline
_ENTRY = r"(?s)([0-9a-f]+)\0(\d+)\0([^\0]*)\0([^\0]*)\0\s*:\d+ \d+ (\w+) (\w+) \w+\0([^\0]+)\0?([^\0]*)"


class Version(NamedTuple):
    fingerprint: str
    code: Code


class _Step(NamedTuple):
    commit: ChangeCommit
    before: tuple[str, str]  # a path and a blob
    after: tuple[str, str]


def version_in(data: bytes, contents: Contents, name: str) -> Version | None:
    text = "" if b"\0" in data[:8000] and data[:2] not in (b"\xff\xfe", b"\xfe\xff") else decoded(data)
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n").split("\n")
    if not name:
        return Version(contents.fingerprint, Code("\n".join(lines)))
    if not (span := contents.spans.get(name)):
        return None
    first = span.line
    while first > 1 and lines[first - 2].lstrip().startswith("@"):  # decorators are part of a fingerprint
        first -= 1
    return Version(span.fingerprint, Code("\n".join(lines[first - 1 : span.end_line]), first))


class Versions:
    def __init__(self, checkout: Checkout, *, is_hurried: bool = False, cache: str | None = None) -> None:
        self._parse = partial(past_contents, cache=cache) if cache else contents_of
        self._checkout, self._is_hurried = checkout, is_hurried
        self._limit = HURRIED_COMMITS if is_hurried else MAX_COMMITS
        self._blobs: dict[tuple[str, str], tuple[bytes, Contents] | None] = {}
        self._logs: dict[tuple[str, ...], list[_Step]] = {}

    def anchored(self, anchor: Json, commit: str | None = None, time: str | None = None) -> Code | None:
        """The code that the anchor was made from, which is likeliest at `commit` or just before `time`.

        For one that only names a place, the last that was there.
        """
        path, _, name = anchor["target"].partition("::")
        wanted = None if anchor.get("place") else anchor.get("fingerprint")
        is_commit = commit and re.fullmatch("[0-9a-f]{7,64}", commit)  # a shared file may say anything
        if (
            wanted
            and is_commit
            and (found := self._with_fingerprint((path, f"{commit}:{path}"), name, wanted))
        ):
            return found.code
        searches: list[tuple[str, ...]] = [("HEAD",)]
        if time:
            searches.append((f"--before={time}", "HEAD"))
        if not self._is_hurried:  # a squashed branch may have had a version that the merge has not
            searches.append(("--all", "--reflog"))
        for revisions in searches:
            for step in self._steps(path, revisions):
                for side in (step.after, step.before):
                    if found := self._with_fingerprint(side, name, wanted):
                        return found.code
        return None

    def commits(self, anchor: Json, target: str, since: str, revisions: str = "HEAD") -> list[ChangeCommit]:
        """Those that changed it after it had the anchor's fingerprint; if no commit has that, after `since`."""
        found: dict[str, ChangeCommit] = {}
        wanted, is_reached = anchor.get("fingerprint"), False
        names = [each.partition("::")[2] for each in (target, anchor["target"])]
        for path in dict.fromkeys(each.partition("::")[0] for each in (target, anchor["target"])):
            for step in self._steps(path, (revisions,)):
                before, after = (self._fingerprint(side, names, wanted) for side in (step.before, step.after))
                if before != after and (not wanted or after != wanted):
                    found[step.commit.id] = step.commit
                if wanted in (before, after) if wanted and not anchor.get("place") else found:
                    is_reached = True
                    break
                if after and not before:  # it came to this file here, so older versions need no parsing
                    break
        later = [each for each in found.values() if is_reached or each.time[:19] >= since[:19]]
        return sorted(later, key=lambda each: each.time, reverse=True)

    def at(self, commit: str, target: str) -> Version | None:
        path, _, name = target.partition("::")
        file = self._file((path, f"{commit}:{path}"))
        return version_in(*file, name) if file else None

    def _fingerprint(self, side: tuple[str, str], names: Sequence[str], like: str | None) -> str | None:
        if not (file := self._file(side)):
            return None
        spans = file[1].spans
        found = (spans[name].fingerprint for name in names if name in spans)
        return next(found, None) if any(names) else file[1].fingerprint_like(like)

    def _with_fingerprint(self, side: tuple[str, str], name: str, wanted: str | None) -> Version | None:
        if not (file := self._file(side)):
            return None
        data, contents = file
        if name and wanted:  # it may have had another name
            names = [each for each, span in contents.spans.items() if span.fingerprint == wanted]
            if not names:
                return None
            name = name if name in names else names[0]
        elif wanted and wanted not in contents.fingerprints():
            return None
        return version_in(data, contents, name)

    def _file(self, side: tuple[str, str]) -> tuple[bytes, Contents] | None:
        if side not in self._blobs:
            path, blob = side
            data = self._checkout.output("cat-file", "blob", blob) if blob.strip("0") else None
            is_read = data is not None and len(data) <= MAX_BYTES
            self._blobs[side] = (data or b"", self._parse(path, data or b"")) if is_read else None
        return self._blobs[side]

    def _steps(self, path: str, revisions: tuple[str, ...]) -> Iterator[_Step]:
        if (path, *revisions) not in self._logs:
            self._logs[path, *revisions] = list(self._log(path, revisions))
        for step in self._logs[path, *revisions]:
            if deadlines.seconds_left() < SPARED_SECONDS:
                return
            yield step

    def _log(self, path: str, revisions: tuple[str, ...]) -> Iterator[_Step]:
        form = ("--raw", "--no-abbrev", "-z", "--format=%x01%H%x00%ct%x00%an%x00%s", f"-{self._limit}")
        printed = self._checkout.output(
            "--literal-pathspecs", "log", "--follow", *form, *revisions, "--", path
        )
        for entry in (printed or b"").split(b"\x01"):
            if match := re.match(_ENTRY, os.fsdecode(entry)):
                commit, time, author, subject, old, new, old_path, new_path = match.groups()
                made = ChangeCommit(id=commit, time=times.iso(int(time)), author=author, subject=subject)
                yield _Step(made, (old_path, old), (new_path or old_path, new))
