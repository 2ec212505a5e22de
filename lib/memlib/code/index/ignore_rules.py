"""Patterns in the syntax of `.gitignore`, for `.memignore`, `index.include` and folders outside git."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable
from contextlib import suppress

from pathspec import GitIgnoreSpec, PathSpec, Pattern

MAX_RULES_BYTES = 1 << 20
# pathspec lets a pattern match all that lies below a folder, so `!docs/` would bring back `docs/a.log`. Git does
# not. Ending each pattern and path with a name that no file can have makes a pattern match whole paths only.
_FOLDER_END, _FILE_END, _ANY_END = "\0d", "/\0f", "/\0?"


def _for_whole_paths(pattern: str) -> str:
    negation = "!" if pattern.startswith("!") else ""
    body = pattern.removeprefix("!").removesuffix("/")
    if "/" not in body:
        body = "**/" + body
    if body.endswith("/**"):  # what is inside, and not the folder itself
        body += "/*"
    return negation + body + ("/" + _FOLDER_END if pattern.endswith("/") else _ANY_END)


class Rules:
    def __init__(self, lines: Iterable[str], base: str = "") -> None:
        self._base = base
        patterns: list[Pattern] = []
        for line in lines:
            pattern = re.sub(r"(?<!\\)\s+$", "", line)
            if pattern.strip("!/") and not pattern.startswith("#"):
                with suppress(re.error, ValueError):  # git too passes over a pattern such as [z-a]
                    patterns += GitIgnoreSpec.from_lines([_for_whole_paths(pattern)]).patterns
        self._spec = PathSpec(patterns)

    def __bool__(self) -> bool:
        return bool(self._spec)

    def verdict(self, path: str) -> bool | None:
        """Whether the last rule that matches selects the path; None if none matches. A folder ends with a slash."""
        end = _FOLDER_END if path.endswith("/") else _FILE_END
        return self._spec.check_file(path.removeprefix(self._base) + end).include

    def cover(self, path: str) -> bool:
        """Whether the path or a folder above it is selected."""
        folders = (path[: slash.end()] for slash in re.finditer("/", path))
        return bool(self) and (any(map(self.verdict, folders)) or bool(self.verdict(path)))


def read_rules(file: str, base: str = "") -> Rules:
    with suppress(OSError):
        if stat.S_ISREG(os.lstat(file).st_mode):
            with open(file, encoding="utf-8-sig", errors="surrogateescape") as text:
                return Rules(text.read(MAX_RULES_BYTES).splitlines(), base)
    return Rules(())
