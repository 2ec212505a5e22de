"""Where else in the working tree a name or a value is. What has only moved contradicts nothing."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property

from memlib.code.source import skipped_by_name
from memlib.memories.anchors.drift.model import Code
from memlib.memories.anchors.drift.tokens import Tokens
from memlib.memories.anchors.drift.versions import version_in
from memlib.memories.anchors.worktree import Worktree

MAX_NEW_NAMES = 60  # that are followed to their definitions
MAX_NAMESAKES = 2
MAX_FILES = 20  # that are read to see whether a mention is more than a comment
_NOT_CODE = (":!*.md", ":!*.mdx", ":!*.rst", ":!*.txt", ":!*.jsonl", ":!*.map", ":!.mem")


def is_secret(path: str) -> bool:
    return skipped_by_name(path) == "secret" or ".git" in path.lower().split("/")


def code_now(tree: Worktree, target: str) -> Code | None:
    path, _, name = target.partition("::")
    whole = os.path.realpath(os.path.join(tree.root, path))
    # A clone's anchor or link may lead to any file of the user's.
    if not whole.startswith(tree.root + "/") or is_secret(whole.removeprefix(tree.root + "/")):
        return None
    with suppress(OSError):
        if contents := tree.contents(path):
            with open(whole, "rb") as file:
                version = version_in(file.read(), contents, name)
            return version.code if version else None
    return None


class Whereabouts:
    def __init__(self, tree: Worktree) -> None:
        self._tree = tree
        self._tokens = cache(self._read_tokens)
        self._definitions = cache(self._find_definitions)
        self._mentions = cache(self._find_mentions)

    def is_in(self, text: str, targets: Iterable[str], *, any_case: bool = False) -> bool:
        return any(
            (tokens := self._tokens(target)) and tokens.find(text, any_case=any_case) for target in targets
        )

    def is_behind(self, text: str, names: list[str], target: str) -> bool:
        """Whether it is in the definition of one of the names that `target` has begun to use."""
        near = target.partition("::")[0]
        used = (each for name in names[:MAX_NEW_NAMES] for each in self._definitions(name, near))
        return self.is_in(text, (each for each in used if each != target))

    def is_in_other_code(self, text: str, *, any_case: bool = False) -> bool:
        """Tests, prose and comments often speak of what is gone, so they do not count."""
        from memlib.code.graph import is_test

        paths = [each for each in self._mentions(text, any_case) if not is_test(each)]
        return len(paths) > MAX_FILES or self.is_in(text, paths, any_case=any_case)

    def is_defined(self, name: str) -> bool:
        paths = self._mentions(name, False)
        return any((contents := self._tree.contents(path)) and contents.named(name) for path in paths)

    def has_file(self, ending: str) -> bool:
        return any(f"/{path}".endswith(f"/{ending}") and self._tree.has(path) for path in self._files)

    def _read_tokens(self, target: str) -> Tokens | None:
        code = code_now(self._tree, target)
        return Tokens(target.partition("::")[0], code.text) if code else None

    def _find_definitions(self, name: str, near: str) -> list[str]:
        """Those in the file `near`, or else those elsewhere, if they are few enough to be what is meant."""

        def defined_in(path: str) -> list[str]:
            contents = self._tree.contents(path)
            return (
                [f"{path}::{each}" for each in contents.named(name)]
                if contents and not contents.has_headings
                else []
            )

        if here := defined_in(near):
            return here
        paths = dict.fromkeys(self._tree.paths_that_may_define(name, None))
        found = [each for path in paths for each in defined_in(path)]
        return found if len(found) <= MAX_NAMESAKES else []

    def _find_mentions(self, text: str, any_case: bool) -> list[str]:
        return self._listed(
            "grep", "-lwzIFi" if any_case else "-lwzIF", "--untracked", "-e", text, "--", *_NOT_CODE
        )

    @cached_property
    def _files(self) -> list[str]:
        return self._listed("ls-files", "-z", "--cached", "--others", "--exclude-standard")

    def _listed(self, *arguments: str) -> list[str]:
        return [path for path in (self._tree.checkout.git(*arguments) or "").split("\0") if path]
