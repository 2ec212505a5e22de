"""What anchors need to know of the checkout, each thing looked up once."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from memlib.base import deadlines
from memlib.base.errors import MemError
from memlib.base.git import Checkout
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.code.contents import Contents
    from memlib.code.index.access import CodeIndex

SMALL_GIT_INDEX_BYTES = 200_000  # about 2,000 files, which take a few seconds to index
MAX_FOUND = 20
GLOB_SECONDS = 3.0  # for all globs together


def _gist(fingerprint: str | None) -> str | None:
    from memlib.code.parse.gists import gist_in

    return fingerprint and gist_in(fingerprint)


def _is_indexed_by(path: str, fingerprint: str) -> bool:
    """The index has a gist of each file whose definitions it reads, and the text fingerprint of any other."""
    from memlib.code.contents import SYNTAX_VERSION, TEXT_VERSION
    from memlib.code.languages.detection import other_grammar_of

    version = fingerprint.partition(":")[0]
    if version == TEXT_VERSION:
        return other_grammar_of(path) is not None  # with no grammar, it may be a script
    return version != SYNTAX_VERSION


def of_its_sort(path: str, others: list[str]) -> list[str]:
    """Code does not become a heading, nor a heading code."""
    from memlib.code.languages.detection import language_of

    is_prose = language_of(path) == "markdown"
    return [each for each in others if (language_of(each) == "markdown") == is_prose]


class Worktree:
    def __init__(self, workspace: Workspace, checkout: Checkout) -> None:
        self.workspace, self.checkout, self.root = workspace, checkout, checkout.root
        self._may_have_index = True
        self._matches: dict[str, bool | None] = {}
        self._glob_seconds = deadlines.allowance(GLOB_SECONDS)
        self._moved: dict[str, list[str]] = {}
        self._renames: dict[str | None, dict[str, str]] = {}
        self._contents: dict[tuple[str, str | None], Contents | None] = {}
        self._blobs: dict[tuple[str, str], bytes | None] = {}
        self._lines: dict[tuple[str, str | None], list[str]] = {}

    def contents(self, path: str, commit: str | None = None) -> Contents | None:
        """Of the file on disk, or as it was in a commit."""
        from memlib.code.contents import past_contents, read_contents

        if (path, commit) not in self._contents:
            cache = self.workspace.paths.cache
            if commit:
                data = self.data(path, commit)
                self._contents[path, commit] = None if data is None else past_contents(path, data, cache)
            else:
                self._contents[path, commit] = read_contents(self.root, path, cache)
        return self._contents[path, commit]

    def data(self, path: str, commit: str | None = None) -> bytes | None:
        """None if there is no such file, or it is too large."""
        from memlib.code.contents import MAX_BYTES, read_file

        if not commit:
            return read_file(self.root, path)
        if (path, commit) not in self._blobs:
            data = self.checkout.blob(commit, path)
            self._blobs[path, commit] = data if data is not None and len(data) <= MAX_BYTES else None
        return self._blobs[path, commit]

    def lines(self, path: str, commit: str | None = None) -> list[str]:
        from memlib.code.source import decoded

        if (path, commit) not in self._lines:
            self._lines[path, commit] = decoded(self.data(path, commit) or b"").split("\n")
        return self._lines[path, commit]

    def fingerprint(self, target: str, commit: str | None = None) -> str | None:
        return next(iter(self.fingerprints(target, commit)), None)

    def fingerprints(self, target: str, commit: str | None = None) -> list[str]:
        """With any that an earlier release gave it."""
        path, _, name = target.partition("::")
        return contents.fingerprints(name) if (contents := self.contents(path, commit)) else []

    def pasts(self, path: str, name: str, commit: str | None) -> Iterator[tuple[str, list[str]]]:
        """Commits that may have a symbol that is gone, the latest first, each with the files that changed next.

        `commit` is where its memory was written. A hook has no time to search the history.
        """
        if head := self.checkout.commit():
            yield head, self.paths_changed()
        if not self.workspace.in_hook and (words := re.findall(r"\w+", name)):
            yield from self._commits_touching(path, words[-1], commit)
        if commit:
            yield commit, self.paths_changed()

    def _commits_touching(self, path: str, word: str, since: str | None) -> Iterator[tuple[str, list[str]]]:
        form = (
            "--no-show-signature",
            "--format=%x01%P",
            "--name-only",
            "--full-diff",
            "-z",
            "--ignore-missing",
        )
        revisions = ("HEAD", f"^{since}") if since else ("HEAD",)
        log = self.checkout.git(
            "--literal-pathspecs", "log", "-3", f"-G{word}", *form, *revisions, "--", path
        )
        for entry in (log or "").split("\x01"):
            parent, _, paths = entry.partition("\0")
            if parent:
                yield parent, list(filter(None, paths.lstrip("\n").split("\0")))

    def has(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.root, path))

    def has_match(self, pattern: str) -> bool | None:
        """None if there was no time to find out."""
        from memlib.memories.anchors.glob_search import any_match

        if pattern not in self._matches:
            start = time.monotonic()
            self._matches[pattern] = any_match(self.root, pattern, start + self._glob_seconds)
            self._glob_seconds -= time.monotonic() - start
        return self._matches[pattern]

    @cached_property
    def index(self) -> CodeIndex | None:
        """A hook takes the index as it finds it. Others refresh it, or build it if that is quick."""
        from memlib.code.index.access import open_index

        try:
            if self.workspace.in_hook:
                return open_index(self.workspace, refresh=None)
            tracked = os.path.join(self.checkout.git_dir, "index")
            small = not os.path.exists(tracked) or os.path.getsize(tracked) < SMALL_GIT_INDEX_BYTES
            return open_index(self.workspace, build=small)
        except MemError:
            return None

    def has_index(self) -> bool:
        """Whether there is one already: a word in a memory's text is not worth building it for."""
        from memlib.code.index.access import open_index

        if "index" not in self.__dict__ and self._may_have_index:
            with suppress(MemError):
                if existing := open_index(self.workspace):
                    self.index = existing
            self._may_have_index = False
        return bool(self.__dict__.get("index"))

    def _indexed(self, sql: str, *bindings: str | None) -> list[str]:
        return self.index.db.column(f"{sql} LIMIT {MAX_FOUND}", bindings) if self.index else []

    def symbols_called(self, suffix: str) -> list[str]:
        name = suffix.rpartition(".")[2]
        test = "kind != 'heading' AND substr(symbol, -length(?2) - 1) IN (':' || ?2, '.' || ?2)"
        return self._indexed(f"SELECT symbol FROM symbols WHERE name = ?1 AND {test}", name, suffix)

    def symbols_meant_by(self, written: str) -> list[str]:
        """For a name that is given as one. A heading will do, if no code is called so."""
        from memlib.code.graph import select
        from memlib.code.names import loosely_named, principal

        called = self.symbols_called(written)
        if len(called) == 1 or not self.index:
            return called
        found = [each for symbol in called for each in select(self.index, "symbol = ?", symbol)]
        return [each.symbol for each in principal(self.index, found or loosely_named(self.index, written))]

    def symbols_like(self, name: str) -> list[str]:
        from difflib import get_close_matches

        sql = "SELECT DISTINCT name FROM symbols WHERE substr(name, 1, 1) = ? COLLATE NOCASE"
        names = self.index.db.column(sql, (name[:1],)) if self.index else []
        return [each for near in get_close_matches(name, names, 3, 0.7) for each in self.symbols_called(near)]

    def files_beside(self, path: str) -> list[str]:
        folder = os.path.dirname(path.rstrip("/"))
        try:
            return [
                os.path.join(folder, name) for name in sorted(os.listdir(os.path.join(self.root, folder)))
            ]
        except (OSError, ValueError):
            return []

    def _listed(self, *arguments: str) -> list[str]:
        return list(filter(None, (self.checkout.git(*arguments) or "").split("\0")))

    def paths_changed(self) -> list[str]:
        """Where work is going on: the file that a hook was called for, and what is not committed."""
        return [*self.workspace.files_at_hand, *self._uncommitted]

    @cached_property
    def _uncommitted(self) -> list[str]:
        changed = self._listed("diff", "--name-only", "--no-renames", "--diff-filter=d", "-z", "HEAD", "--")
        return changed + self._listed("ls-files", "-z", "--others", "--exclude-standard")

    @cached_property
    def _unindexed(self) -> list[str]:
        """The files that the index has not seen as they are. Only asked when a target is not in its place."""
        from memlib.code.index.snapshot import read_drift
        from memlib.code.source import skipped_by_name

        drift = read_drift(self.workspace, self.index.db, self.root) if self.index else None
        if drift and not drift.relist:
            return drift.files
        listed = self._listed("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        known = drift.snapshot.files.keys() - drift.files if drift else set()
        return [path for path in listed if path not in known and not skipped_by_name(path)]

    def _unindexed_that_may_define(self, word: str) -> list[str]:
        if len(self._unindexed) <= MAX_FOUND:
            return self._unindexed
        naming = set(self._listed("grep", "-lwzIF", "--untracked", "-e", word))
        return [path for path in self._unindexed if path in naming][:MAX_FOUND]

    def _unindexed_that_may_be(self, path: str) -> list[str]:
        if len(self._unindexed) <= MAX_FOUND:
            return self._unindexed
        namesakes = [each for each in self._unindexed if os.path.basename(each) == os.path.basename(path)]
        return [*namesakes, *self._uncommitted][:MAX_FOUND]

    def paths_that_may_define(self, name: str, fingerprint: str | None) -> list[str]:
        sql = "SELECT path FROM symbols WHERE gist = ? UNION ALL SELECT path FROM symbols WHERE name = ?"
        word = name.rpartition(".")[2]
        found = [*self.workspace.files_at_hand, *self._indexed(sql, _gist(fingerprint), word)]
        if self.workspace.in_hook or not self.index:
            found += self._unindexed_that_may_define(word)
        return list(dict.fromkeys(found))

    def paths_that_may_be(self, path: str, fingerprint: str | None) -> list[str]:
        sql = (
            "SELECT path FROM files WHERE gist = ?1 OR path = ?2 OR substr(path, -length(?2) - 1) = '/' || ?2"
        )
        found = [
            *self.workspace.files_at_hand,
            *self._indexed(sql, _gist(fingerprint), os.path.basename(path)),
        ]
        if fingerprint and (self.workspace.in_hook or not self.index):
            found += self._unindexed_that_may_be(path)
        if fingerprint and not _is_indexed_by(path, fingerprint):
            found += self._last_moved(os.path.splitext(path)[1])
        return list(dict.fromkeys(found))

    def _last_moved(self, ending: str) -> list[str]:
        """The files that end so, and whose status changed last, as a rename changes it."""
        if ending not in self._moved:
            sql = "SELECT path FROM files WHERE ?1 IN ('', substr(path, -length(?1)))"
            times = {}
            for path in self.index.db.column(sql, (ending,)) if self.index else []:
                if os.path.splitext(path)[1] == ending:
                    with suppress(OSError):
                        times[path] = os.lstat(os.path.join(self.root, path)).st_ctime_ns
            self._moved[ending] = sorted(times, key=lambda path: -times[path])[:MAX_FOUND]
        return self._moved[ending]

    def renames_since(self, commit: str | None) -> dict[str, str]:
        """The files that git sees as moved, by their old paths."""
        if commit not in self._renames:
            self._renames[commit] = self.checkout.renames_since(commit) if commit else {}
        return self._renames[commit]
