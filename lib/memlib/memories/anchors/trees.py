"""The code on both sides of a change, read through git alone: no index is opened and no cache is written."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

from memlib.base.errors import MemError
from memlib.base.git import Checkout
from memlib.code.contents import MAX_BYTES, Contents, contents_of
from memlib.memories.anchors.worktree import Worktree
from memlib.store.workspace import Workspace


def git(checkout: Checkout, *arguments: str) -> str:
    """A check must not pass because git failed."""
    printed = checkout.git("--literal-pathspecs", *arguments)
    if printed is None:
        raise MemError(
            f"`git {arguments[0]}` failed or timed out in {checkout.root}",
            "Run `git status` there to see why. In a container, the folder may need to be a `safe.directory`.",
            code="git_failed",
        )
    return printed


def _paths(printed: str) -> set[str]:
    return set(printed.split("\0")) - {""}


class Tree(Worktree, ABC):
    """The files that git knows, as they are in `commit`, or on disk if that is None."""

    def __init__(self, workspace: Workspace, checkout: Checkout, commit: str | None) -> None:
        super().__init__(workspace, checkout)
        self.commit = commit

    def data(self, path: str, commit: str | None = None) -> bytes | None:
        if commit := commit or self.commit:
            data = self.checkout.blob(commit, path)
            if data is None and commit == self.commit and path in self.files:
                raise MemError(
                    f"git cannot read {path} as it was in {commit[:10]}",
                    "Clone without `--filter`, so that earlier versions are there.",
                    code="git_failed",
                )
            return data
        whole = os.path.join(self.root, path)
        if path not in self.files or os.path.isdir(whole):
            return None
        if os.path.islink(whole):  # as git has it
            return os.fsencode(os.readlink(whole))
        if not os.path.isfile(whole):  # a named pipe would never be read to its end
            return None
        with open(whole, "rb") as file:
            return file.read(MAX_BYTES + 1)

    def contents(self, path: str, commit: str | None = None) -> Contents | None:
        if (path, commit) not in self._contents:
            data = self.data(path, commit)
            readable = data is not None and len(data) <= MAX_BYTES
            self._contents[path, commit] = contents_of(path, data or b"") if readable else None
        return self._contents[path, commit]

    def pasts(self, path: str, name: str, commit: str | None) -> Iterator[tuple[str, list[str]]]:
        if commit:
            yield commit, self.paths_changed()

    def paths_changed(self) -> list[str]:
        return []

    def has(self, path: str) -> bool:
        return path in self.files or path.rstrip("/") in self._folders

    @cached_property
    def files(self) -> set[str]:
        return self._list()

    @abstractmethod
    def _list(self) -> set[str]: ...

    @cached_property
    def _folders(self) -> set[str]:
        folders = {"."}
        for path in self.files:
            while (path := os.path.dirname(path)) and path not in folders:
                folders.add(path)
        return folders


class Before(Tree):
    """The commit that a change starts from."""

    commit: str

    def _list(self) -> set[str]:
        entries = (each.partition("\t") for each in _paths(git(self.checkout, "ls-tree", "-rz", self.commit)))
        return {path for header, _, path in entries if " blob " in header}

    def paths_that_may_define(self, name: str, fingerprint: str | None) -> list[str]:
        word = name.rpartition(".")[2]
        found = self.checkout.git("grep", "-lwzIF", "-e", word, self.commit, "--") or ""
        return sorted(each.partition(":")[2] for each in _paths(found))

    def paths_that_may_be(self, path: str, fingerprint: str | None) -> list[str]:
        return sorted(each for each in self.files if os.path.basename(each) == os.path.basename(path))

    def renames_since(self, commit: str | None) -> dict[str, str]:
        if commit not in self._renames:
            options = ("-M", "--name-status", "--diff-filter=R", "-z")
            fields = git(self.checkout, "diff", *options, commit or self.commit, self.commit).split("\0")
            self._renames[commit] = dict(zip(fields[1::3], fields[2::3], strict=False))
        return self._renames[commit]


class After(Tree):
    """The working tree, in which whatever has moved is among the files that differ from `base`."""

    def __init__(self, workspace: Workspace, checkout: Checkout, base: str) -> None:
        super().__init__(workspace, checkout, None)
        self._untracked = _paths(git(checkout, "ls-files", "-z", "--others", "--exclude-standard"))
        differing = _paths(git(checkout, "diff", "--name-only", "--no-renames", "-z", base, "--"))
        self.changed = differing | self._untracked

    def _list(self) -> set[str]:
        listed = _paths(git(self.checkout, "ls-files", "-z")) | self._untracked
        return {path for path in listed if os.path.lexists(os.path.join(self.root, path))}

    def paths_changed(self) -> list[str]:
        return sorted(self.changed)

    def paths_that_may_define(self, name: str, fingerprint: str | None) -> list[str]:
        return sorted(self.changed)

    def paths_that_may_be(self, path: str, fingerprint: str | None) -> list[str]:
        return sorted(self.changed)
