"""Which files a worktree has."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator

from memlib.base import deadlines
from memlib.base.errors import MemError
from memlib.base.git import Checkout
from memlib.base.paths import Environment
from memlib.code.index.ignore_rules import NEVER_ENTERED, Rules, ignored_by, read_rules
from memlib.code.index.own_files import is_installed_by_mem
from memlib.code.index.snapshot import FOLDER, checksum, read_folder, stamp
from memlib.code.source import skipped_by_name

IGNORE_FILE = ".memignore"
# Imports within `index.include` are resolved by these files, which may lie above it.
_PROJECT_FILE = r"go\.(mod|work)|package\.json|[jt]sconfig.*\.json|Cargo\.toml|pyproject\.toml"
_GIT_SECONDS = 15


def _folders_of(path: str) -> list[str]:
    return [path[: slash.end()] for slash in re.finditer("/", path)]


class TooManyFilesError(MemError):
    code = "too_large"


class Lister:
    """Git says which files count, where it can. The walk finds the folders in which a new one may appear."""

    def __init__(
        self, root: str, checkout: Checkout | None, include: list[str], own: list[str], env: Environment
    ) -> None:
        self._root, self._checkout, self._env = root, checkout, env
        self._own = {os.path.relpath(os.path.realpath(folder), root) + "/" for folder in own}
        patterns = [pattern.removeprefix("./").strip("/") for pattern in include]
        patterns = [] if {"", "."} & set(patterns) else patterns
        self._include = Rules("/" + pattern for pattern in patterns)
        self._prefixes = [re.split(r"[*?[]", pattern)[0] for pattern in patterns]
        self.stamps: dict[str, int] = {}
        self.entries: dict[str, int] = {}
        self._would_stall_git = False
        self._watch(IGNORE_FILE)
        self._ignored = read_rules(os.path.join(root, IGNORE_FILE))

    def paths(self, ceiling: int | None = None, deadline: float | None = None) -> set[str]:
        found = set()
        for path in self._walk(deadline):
            found.add(path)
            if ceiling is not None and len(found) > ceiling:
                raise TooManyFilesError(
                    f"{self._root} has more than {ceiling:,} files, so it is not indexed unasked",
                    "Run `mem index`, narrow it with `index.include`, or raise `index.max_files`.",
                )
        if self._checkout and (known := self._ask_git(self._checkout, deadline)) is not None:
            found = {path for path in known if path in found or self._tracked_though_ignored(path)}
        return found

    def skips(self, path: str) -> bool:
        """Whether one file, which need not be there, would be left out. It walks nothing."""
        full = os.path.join(self._root, path)
        if os.path.realpath(full) != full or not full.startswith(self._root + "/"):
            return True
        is_unwanted = bool(skipped_by_name(path)) or not self._wants_with_folders(path)
        return is_unwanted or bool(self._checkout and self._checkout.git("check-ignore", "--", f"./{path}"))

    def _watch(self, path: str) -> None:
        self.stamps[path] = stamp(os.path.join(self._root, path))

    def _wants_folder(self, folder: str) -> bool:
        if (
            os.path.basename(folder[:-1]) in NEVER_ENTERED
            or folder in self._own
            or is_installed_by_mem(folder)
            or self._ignored.verdict(folder)
        ):
            return False
        return not self._prefixes or any(
            folder.startswith(prefix) or prefix.startswith(folder) for prefix in self._prefixes
        )

    def _wants_file(self, path: str) -> bool:
        if self._ignored.verdict(path) or is_installed_by_mem(path):
            return False
        return self.includes(path) or bool(re.fullmatch(_PROJECT_FILE, os.path.basename(path)))

    def _wants_with_folders(self, path: str) -> bool:
        return self._wants_file(path) and all(
            self._wants_folder(folder) and not os.path.exists(f"{self._root}/{folder}pyvenv.cfg")
            for folder in _folders_of(path)
        )

    def includes(self, path: str) -> bool:
        return not self._include or self._include.cover(path)

    def _walk(self, deadline: float | None) -> Iterator[str]:
        waiting = [("", self._rules_of_git())]
        while waiting:
            folder, rules = waiting.pop()
            self._watch(folder or ".")
            entries = read_folder(self._root, folder)
            self.entries[folder or "."] = checksum(entries)
            if folder and ("pyvenv.cfg" in entries or (self._checkout and ".git" in entries)):
                continue
            if ".gitignore" in entries:
                self._watch(folder + ".gitignore")
                file = f"{self._root}/{folder}.gitignore"
                rules = [read_rules(file, folder), *rules]
                if not os.path.isfile(file) and not os.path.isdir(file) and not os.path.islink(file):
                    self._would_stall_git = True  # it would wait for a writer to the pipe
            for name, kind in entries.items():
                deadlines.check(deadline)
                is_folder = kind == FOLDER
                path = f"{folder}{name}/" if is_folder else folder + name
                if name == ".git" or ignored_by(rules, path):
                    continue
                if not is_folder and self._wants_file(path):
                    yield path
                elif is_folder and self._wants_folder(path):
                    waiting.append((path, rules))

    def _rules_of_git(self) -> list[Rules]:
        if not self._checkout:
            return []
        settings = self._env.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        named = self._checkout.git("config", "--path", "core.excludesFile")
        sources = [
            os.path.realpath(os.path.join(self._checkout.common_dir, "info/exclude")),
            os.path.realpath(os.path.join(self._root, named or os.path.join(settings, "git/ignore"))),
        ]
        for path in (
            *sources,
            os.path.join(self._checkout.git_dir, "index"),
            os.path.expanduser("~/.gitconfig"),
        ):
            self._watch(path)
        return [rules for rules in map(read_rules, sources) if rules]

    def _ask_git(self, checkout: Checkout, deadline: float | None) -> list[str] | None:
        if self._would_stall_git:
            return None
        seconds = _GIT_SECONDS if deadline is None else min(_GIT_SECONDS, deadline - time.monotonic())
        printed = checkout.output("ls-files", "-zco", "--exclude-standard", seconds=seconds)
        deadlines.check(deadline)
        return None if printed is None else os.fsdecode(printed).split("\0")[:-1]

    def _tracked_though_ignored(self, path: str) -> bool:
        """Git also lists deleted files, submodules, and files under what has since become a symlink."""
        if not self._wants_with_folders(path):
            return False
        for folder in _folders_of(path):
            if folder not in self.stamps:
                self._watch(folder)
        full = os.path.join(self._root, path)
        return os.path.isfile(full) and os.path.realpath(full) == full
