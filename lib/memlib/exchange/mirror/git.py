"""What git knows of a mirror's files, which tells an edit or a deletion from a change of branch.

Each question costs one run of git for the whole folder, and is asked only if some file needs it.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property

from memlib.base.errors import MemError
from memlib.base.git import Checkout
from memlib.memories.shared_files import CONFIRMED, by_stem, stem_of

VERSIONS_READ = 20
_LOG = ("log", "--format=", "--full-history", "-c", "--root", "--no-show-signature", "--ignore-missing")


class History:
    """Outside git, and before the first commit, every answer is that of a file which was never committed."""

    def __init__(
        self, checkout: Checkout | None, folder: str, last: str, read: list[str], *, has_branches: bool
    ) -> None:
        """`last` is where HEAD stood when this worktree was last read; `read` has the trunk's commits that were."""
        self._checkout, self._last, self._read, self._has_branches = checkout, last, read, has_branches
        self.head = (checkout.commit() if checkout else None) or ""
        self.moved = self.head != last
        self._prefix = f"{os.path.relpath(folder, checkout.root)}/".removeprefix("./") if checkout else ""

    def _git(self, *arguments: str) -> list[str]:
        if not self._checkout or not self.head:
            return []
        printed = self._checkout.git("--literal-pathspecs", *arguments)
        if printed is None:
            raise MemError(
                f"git failed or took too long in {self._checkout.root}, so the memory files were not read",
                "See that `git status` works there, then run `mem sync`.",
                code="git",
            )
        return printed.split("\0")

    def _paths(self, *command: str) -> set[str]:
        names = self._git(*command, "-z", "--name-only", "--no-renames", "--", self._prefix or ".")
        return {name.strip("\n").removeprefix(self._prefix) for name in names}

    @cached_property
    def on_trunk(self) -> bool:
        from memlib.memories import branches

        return not (self._checkout and self.head and self._has_branches) or branches.is_on_trunk(
            self._checkout
        )

    @cached_property
    def _fork(self) -> str | None:
        """Where a branch left the trunk."""
        from memlib.memories import branches

        return branches.fork_point(self._checkout) if self._checkout else None

    @cached_property
    def _changed_on_branch(self) -> set[str]:
        paths = self._paths(*_LOG, self.head, "--not", *filter(None, [self._fork])) | self.changed_by_hand
        untracked = self._git("ls-files", "-z", "--others", "--", self._prefix or ".")
        return paths | {name.removeprefix(self._prefix) for name in untracked}

    @cached_property
    def _confirmed_on_branch(self) -> dict[str, list[str]]:
        folder = f"{CONFIRMED}/"
        return by_stem(
            path.removeprefix(folder) for path in self._changed_on_branch if path.startswith(folder)
        )

    @property
    def fork_in_sight(self) -> str | None:
        """The trunk's commit whose files these are. None if the branch has put any of its own in their place."""
        return None if any(self._changed_on_branch) else self._fork

    def is_branch_own(self, path: str) -> bool:
        """This branch has changed the file, so what it says is not the trunk's word."""
        return not self.on_trunk and (
            path in self._changed_on_branch or stem_of(path) in self._confirmed_on_branch
        )

    def is_deleted(self, path: str) -> bool:
        """As against never having been on this branch."""
        return path in (self.changed_by_hand if path in self.committed else self._deleted_here)

    @cached_property
    def committed(self) -> set[str]:
        names = self._git("ls-tree", "-r", "-z", "--name-only", self.head, "--", self._prefix or ".")
        return {name.removeprefix(self._prefix) for name in names}

    @cached_property
    def changed_by_hand(self) -> set[str]:
        lines = self._git("status", "--porcelain=2", "-z", "--no-renames", "-uno", "--", self._prefix or ".")
        return {
            line.split(" ", 10 if line[0] == "u" else 8)[-1].removeprefix(self._prefix)
            for line in lines
            if line
        }

    @cached_property
    def in_unread_commits(self) -> set[str]:
        return self._paths(*_LOG, self.head, "--not", *self._read)

    @cached_property
    def in_any_commit(self) -> set[str]:
        return self._paths(*_LOG, "--all", "--reflog")

    @cached_property
    def on_any_branch(self) -> set[str]:
        return self._paths(*_LOG, "--all")

    @cached_property
    def deleted_since_last(self) -> set[str]:
        return self._paths(*_LOG, "--diff-filter=D", self.head, "--not", *filter(None, [self._last]))

    @cached_property
    def _deleted_here(self) -> set[str]:
        return self._paths(*_LOG, "--diff-filter=D", self.head)

    @cached_property
    def _deleted_anywhere(self) -> set[str]:
        return self._paths(*_LOG, "--diff-filter=D", "--all")

    @cached_property
    def last_written(self) -> dict[str, str]:
        """The commit that last changed each file."""
        options = ("--format=/%H", "-z", "--name-only", "--no-renames", "--root", "--no-show-signature")
        commits: dict[str, str] = {}
        commit = self.head
        for field in self._git("log", *options, self.head, "--", self._prefix or "."):
            if (name := field.strip("\n")).startswith("/"):  # as no path does
                commit = name[1:]
            else:
                commits.setdefault(name.removeprefix(self._prefix), commit)
        return commits

    def is_old_version(self, path: str, confirmations: list[str]) -> bool:
        """It comes from a commit that lies behind one which has been read."""
        return all(
            each in self.committed and each not in self.changed_by_hand and each not in self.in_unread_commits
            for each in [path, *(f"{CONFIRMED}/{name}" for name in confirmations)]
        )

    def was_removed_by_hand(self, path: str) -> bool:
        if path in self.committed:
            return path in self.changed_by_hand  # and not just left out of a sparse checkout
        # HEAD may have left and come back, with the file committed or stashed meanwhile.
        return not self.moved and path not in self.in_any_commit

    def was_put_back(self, path: str) -> bool:
        """As against being on a branch that the deletion has yet to reach."""
        return path in self._deleted_here or path not in self._deleted_anywhere

    def was_committed_again(self, path: str) -> bool:
        return path in self.committed and path in self.in_unread_commits and path in self._deleted_here

    def earlier_versions(self, path: str) -> Iterator[bytes]:
        full = self._prefix + path
        commits = "".join(self._git("rev-list", f"-{VERSIONS_READ}", self.head, "--", full)).split()
        for commit in commits[1:]:
            if self._checkout and (data := self._checkout.blob(commit, full)):
                yield data
