"""A folder of Markdown files that mirrors a scope: a worktree's `.mem/memories`, or the user's own."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from functools import cached_property

from memlib.base import files
from memlib.base.errors import InvalidInputError
from memlib.base.git import Checkout, find_checkout
from memlib.base.ids import new_id
from memlib.base.record import Json
from memlib.exchange.identities import derived_id, portable_name
from memlib.exchange.mirror import Mirrored, tables
from memlib.exchange.mirror.git import History
from memlib.memories.scopes import USER
from memlib.memories.shared_files import FOLDER, confirmations_in, digest, stem_of
from memlib.store.database import Database

BASE_FILE = "mem-base"


class Mirror:
    def __init__(
        self, db: Database, scope: str, folder: str, base: str, checkout: Checkout | None, *, everything: bool
    ) -> None:
        self.db, self.scope, self.folder, self.base = db, scope, folder, base
        self.checkout, self.everything = checkout, everything
        self.entries = tables.entries(db, base)
        last, read = tables.last_commit(db, base), tables.commits_read(db, scope)
        self.history = History(checkout, folder, last, read, has_branches=scope != USER)
        self.confirmations = confirmations_in(folder)
        self.left_alone: set[str] = set()  # paths
        outcomes: Json = {name: [] for name in Mirrored._fields[2:]}
        self.done = Mirrored(folder=folder, scope=scope, **outcomes)

    def confirmations_of(self, path: str) -> list[str]:
        return self.confirmations.get(stem_of(path), []) if self.confirmations else []

    def digest_of(self, path: str, data: bytes) -> str:
        return digest(data, self.confirmations_of(path))

    def keep(self, entry: tables.Entry) -> None:
        self.entries[entry.memory] = entry
        tables.keep(self.db, self.base, entry)

    def refuse(self, path: str, problem: str) -> None:
        self.left_alone.add(path)
        self.done.problems.append(problem)

    def id_for(self, path: str) -> str:
        """Of a file that states none. It is the same in every worktree and clone."""
        return self._known_by_path.get(path) or derived_id("f", self._portable_name, path)

    @cached_property
    def _known_by_path(self) -> dict[str, str]:
        """These keep their ids when the repository gains a commit or changes its remote."""
        return tables.known_by_path(self.db, self.scope)

    @cached_property
    def _portable_name(self) -> str:
        return portable_name(self.db, self.scope)


def content_digest(content: Json) -> str:
    return digest(json.dumps(content | {"scope": None}, sort_keys=True).encode())


def shared_folder(checkout: Checkout) -> str:
    folder = os.path.join(checkout.root, FOLDER)
    if files.real_path(folder) != folder:
        raise InvalidInputError(
            f"{folder} leads through a link, so it is not used", "Make it a plain folder."
        )
    return folder


def of_worktree(db: Database, checkout: Checkout, scope: str, *, everything: bool) -> Mirror:
    return Mirror(
        db, scope, shared_folder(checkout), f"{scope} {_base_name(checkout)}", checkout, everything=everything
    )


def of_user(db: Database, folder: str) -> Mirror:
    return Mirror(db, USER, folder, f"{USER} {folder}", find_checkout(folder), everything=True)


def _base_name(checkout: Checkout) -> str:
    """Kept in the worktree's git folder, so that it follows a move, and a new worktree in its place has none."""
    path = os.path.join(checkout.git_dir, BASE_FILE)
    with suppress(FileNotFoundError), open(path, encoding="utf-8", opener=files.regular_only) as file:
        return file.read()
    files.write_atomically(path, (name := new_id()).encode())
    return name
