"""Passages in the index: storing what they changed, and finding those of a file."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from memlib.base.git import Checkout
from memlib.code.index.places import index_root
from memlib.history.lines import Change, packed, unpacked
from memlib.history.tables import HistoryIndex, open_index
from memlib.store.connection import as_list
from memlib.store.workspace import Workspace

FIX, REVERT, CORRECTION = "fix", "revert", "correction"
FIX_WORTH = 0.25  # of a fix that gives no reason
ID_CHARACTERS = 12  # of a commit's hash, where it is shown
MAX_OF_A_FILE = 300  # the latest ones
MAX_NAMES_OF_A_FILE = 20
_LATEST = "9999"


class Passage(NamedTuple):
    row: int
    id: str
    session: int | None
    time: str
    kind: str
    worth: float
    files: int
    author: str | None
    message: str | None
    turns: str | None

    @property
    def is_commit(self) -> bool:
        return self.session is None

    @property
    def order(self) -> tuple[str, int]:
        """Commits of one second, as after a rebase, are told apart by their rows."""
        return self.time, self.row

    @property
    def short_id(self) -> str:
        return self.id[:ID_CHARACTERS] if self.is_commit else self.id

    @property
    def turn_ids(self) -> list[str]:
        return list(json.loads(self.turns or "[]"))


class Touch(NamedTuple):
    passage: Passage
    added: set[int]
    removed: set[int]


_COLUMNS = ", ".join(f"p.{name}" for name in ("n", *Passage._fields[1:]))
# True of a passage `p` that the worktree `:root` may see.
VISIBLE = (
    "(p.session IS NOT NULL OR EXISTS (SELECT 1 FROM contained"
    " WHERE worktree = (SELECT n FROM heads WHERE root = :root) AND passage = p.n))"
)


def lines_of(path: str) -> list[str]:
    """Of a file as it is now; none if it is gone or too large."""
    from memlib.code.contents import MAX_BYTES
    from memlib.code.source import decoded

    with suppress(OSError):
        if os.path.isfile(path) and os.path.getsize(path) <= MAX_BYTES:
            with open(path, "rb") as file:
                return (decoded(file.read()) or "").split("\n")
    return []


def store_changes(index: HistoryIndex, row: int, changes: Mapping[str, Change | None]) -> None:
    index.run_many(
        "REPLACE INTO touches VALUES (?, ?, ?, ?)",
        [
            (path, row, packed(change.added), packed(change.removed)) if change else (path, row, b"", b"")
            for path, change in changes.items()
        ],
    )


def store_tokens(index: HistoryIndex, row: int, tokens: set[str]) -> None:
    """Besides any that the passage has."""
    earlier = index.value("SELECT text FROM tokens WHERE rowid = ?", (row,)) or ""
    index.run(
        "REPLACE INTO tokens (rowid, text) VALUES (?, ?)", (row, " ".join(tokens.union(earlier.split())))
    )


class History:
    """The index as one worktree sees it."""

    def __init__(self, index: HistoryIndex, root: str, checkout: Checkout | None) -> None:
        self.index, self.root, self._checkout = index, root, checkout

    def close(self) -> None:
        self.index.release()

    @cached_property
    def _indexed_head(self) -> str | None:
        head: str | None = self.index.value("SELECT head FROM heads WHERE root = ?", (self.root,))
        return head

    @cached_property
    def is_behind(self) -> bool:
        return bool(self._checkout and self._checkout.commit() != self._indexed_head)

    @cached_property
    def _left_behind(self) -> set[str] | None:
        assert self._checkout is not None
        lost = self._checkout.git("rev-list", str(self._indexed_head), "^HEAD", "--")
        return None if lost is None else set(lost.split())

    def contains(self, passage: Passage) -> bool:
        """Git is asked only between a move of the head and the worker's next run."""
        if not passage.is_commit or not self.is_behind:
            return True
        return self._left_behind is not None and passage.id not in self._left_behind

    def passages(self, rows: Iterable[int]) -> list[Passage]:
        sql = f"SELECT {_COLUMNS} FROM passages p WHERE p.n IN (SELECT value FROM json_each(:rows)) AND {VISIBLE}"
        return [Passage(*row) for row in self.index.rows(sql, {"rows": as_list(rows), "root": self.root})]

    def commit(self, name: str) -> Passage | None:
        """The only commit whose hash starts so."""
        rows = self.index.column(
            "SELECT n FROM passages WHERE id BETWEEN ?1 AND ?1 || 'g' AND session IS NULL AND time IS NOT NULL LIMIT 2",
            (name,),
        )
        return next(iter(self.passages(rows)), None) if len(rows) == 1 else None

    def paths_of(self, passage: Passage) -> list[str]:
        return self.index.column("SELECT path FROM touches WHERE passage = ? ORDER BY path", (passage.row,))

    def names_of(self, path: str) -> dict[str, str]:
        """The names that a file has had, each with the time until which it had it."""
        names, waiting = {path: _LATEST}, [path]
        while waiting and len(names) < MAX_NAMES_OF_A_FILE:
            new = waiting.pop()
            for old, time in self.index.rows(
                "SELECT old, p.time FROM renames CROSS JOIN passages p ON p.n = passage"
                f" WHERE new = :new AND p.time <= :until AND {VISIBLE}",
                {"new": new, "until": names[new], "root": self.root},
            ):
                if old not in names:
                    names[old] = time
                    waiting.append(old)
        return names

    def touches(self, path: str) -> list[Touch]:
        """The passages of any worth that changed a file, under any of its names."""
        found = []
        for name, until in self.names_of(path).items():
            found += self.index.rows(
                f"SELECT {_COLUMNS}, added, removed FROM touches CROSS JOIN passages p ON p.n = passage"
                f" WHERE path = :path AND p.worth AND p.time <= :until AND {VISIBLE} ORDER BY passage DESC LIMIT :most",
                {"path": name, "until": until, "root": self.root, "most": MAX_OF_A_FILE},
            )
        return [Touch(Passage(*row), unpacked(added), unpacked(removed)) for *row, added, removed in found]

    def rows_with(self, tokens: Iterable[str], most: int) -> list[int]:
        """The latest passages that have any of the tokens."""
        if not (query := " OR ".join(tokens)):
            return []
        sql = "SELECT rowid FROM tokens WHERE tokens MATCH ? ORDER BY rowid DESC LIMIT ?"
        return self.index.column(sql, (query, most))

    def tokens_of(self, rows: Iterable[int]) -> dict[int, set[str]]:
        sql = "SELECT rowid, text FROM tokens WHERE rowid IN (SELECT value FROM json_each(?))"
        return {row: set(tokens.split()) for row, tokens in self.index.rows(sql, (as_list(rows),))}

    def tokens_of_ids(self, ids: Iterable[str]) -> list[set[str]]:
        sql = "SELECT n FROM passages WHERE id IN (SELECT value FROM json_each(?))"
        return list(self.tokens_of(self.index.column(sql, (as_list(ids),))).values())

    def counts_of(self, tokens: Iterable[str]) -> dict[str, int]:
        """How many passages have each."""
        sql = "SELECT term, doc FROM json_each(?) j CROSS JOIN token_counts ON term = j.value"
        return dict(self.index.rows(sql, (as_list(tokens),)))


def open_history(workspace: Workspace) -> History | None:
    """None until the worker has begun the index."""
    index = open_index(workspace)
    return History(index, index_root(workspace), workspace.checkout) if index else None
