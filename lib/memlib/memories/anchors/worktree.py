"""What anchors need to know of the checkout, each thing looked up once."""

from __future__ import annotations

import os
import time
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


class Worktree:
    def __init__(self, workspace: Workspace, checkout: Checkout) -> None:
        self.workspace, self.checkout, self.root = workspace, checkout, checkout.root
        self._may_have_index = True
        self._matches: dict[str, bool | None] = {}
        self._glob_seconds = deadlines.allowance(GLOB_SECONDS)
        self._renames: dict[str | None, dict[str, str]] = {}
        self._contents: dict[tuple[str, str | None], Contents | None] = {}

    def contents(self, path: str, commit: str | None = None) -> Contents | None:
        """Of the file on disk, or as it was in a commit."""
        from memlib.code.contents import contents_of, read_contents

        if (path, commit) not in self._contents:
            if commit:
                data = self.checkout.blob(commit, path)
                self._contents[path, commit] = None if data is None else contents_of(path, data)
            else:
                self._contents[path, commit] = read_contents(self.root, path, self.workspace.paths.cache)
        return self._contents[path, commit]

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
        test = "substr(symbol, -length(?2) - 1) IN (':' || ?2, '.' || ?2)"
        return self._indexed(f"SELECT symbol FROM symbols WHERE name = ?1 AND {test}", name, suffix)

    def paths_that_may_define(self, name: str, fingerprint: str | None) -> list[str]:
        """The file that a hook was called for counts too, as the index may not have seen it yet."""
        sql = "SELECT path FROM symbols WHERE gist = ? UNION ALL SELECT path FROM symbols WHERE name = ?"
        return list(
            dict.fromkeys(
                [
                    *self.workspace.files_at_hand,
                    *self._indexed(sql, _gist(fingerprint), name.rpartition(".")[2]),
                ]
            )
        )

    def paths_that_may_be(self, path: str, fingerprint: str | None) -> list[str]:
        sql = (
            "SELECT path FROM files WHERE gist = ?1 OR path = ?2 OR substr(path, -length(?2) - 1) = '/' || ?2"
        )
        return list(
            dict.fromkeys(
                [
                    *self.workspace.files_at_hand,
                    *self._indexed(sql, _gist(fingerprint), os.path.basename(path)),
                ]
            )
        )

    def renames_since(self, commit: str | None) -> dict[str, str]:
        """The files that git sees as moved, by their old paths."""
        if commit not in self._renames:
            self._renames[commit] = (
                self.checkout.renames_since(commit) if commit and not self.workspace.in_hook else {}
            )
        return self._renames[commit]
