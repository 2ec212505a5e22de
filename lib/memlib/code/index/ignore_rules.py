"""Patterns in the syntax of `.gitignore`, for `.memignore`, `index.include` and folders outside git."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable
from contextlib import suppress

MAX_RULES_BYTES = 1 << 20
_PIECE = r"(?:(?<=/)|^)(?:\*\*/)+|(?<=/)\*\*$|\*+|\?|\[[!^]?+\]?+[^\]]*\]|\\.|."


def _translated(piece: str) -> str:
    if piece.startswith("*"):
        return "(?:.*/)?" if piece.endswith("/") else "[^/]*"
    if piece == "?":
        return "[^/]"
    if piece.startswith("[") and len(piece) > 2:
        negated = piece[1] in "!^"
        members = "".join(char if char == "-" else re.escape(char) for char in piece[1 + negated : -1])
        return f"[^/{members}]" if negated else f"[{members}]"
    return re.escape(piece[-1])


def _expression(pattern: str) -> str:
    """Matches a path, which for a folder ends with a slash."""
    body = pattern.removesuffix("/")
    start = "" if "/" in body else "(?:.*/)?"
    body = body.removeprefix("/")
    if body.endswith("/**"):
        body = body[:-2] + "**/?*"
    return (
        start + "".join(map(_translated, re.findall(_PIECE, body))) + ("/" if pattern.endswith("/") else "/?")
    )


class Rules:
    def __init__(self, lines: Iterable[str], base: str = "") -> None:
        self._base = base
        self._rules: list[tuple[re.Pattern[str], bool]] = []
        for line in lines:
            pattern = re.sub(r"(?<!\\)\s+$", "", line)
            if pattern and not pattern.startswith("#"):
                with suppress(re.error):  # git too passes over a pattern such as [z-a]
                    expression = re.compile(_expression(pattern.removeprefix("!")), re.DOTALL)
                    self._rules.insert(0, (expression, not pattern.startswith("!")))

    def __bool__(self) -> bool:
        return bool(self._rules)

    def verdict(self, path: str) -> bool | None:
        """Whether the last rule that matches selects the path; None if none matches."""
        for expression, selects in self._rules:
            if expression.fullmatch(path, len(self._base)):
                return selects
        return None

    def cover(self, path: str) -> bool:
        """Whether the path or a folder above it is selected."""
        folders = (path[: slash.end()] for slash in re.finditer("/", path))
        return bool(self._rules) and (any(map(self.verdict, folders)) or bool(self.verdict(path)))


def read_rules(file: str, base: str = "") -> Rules:
    with suppress(OSError):
        if stat.S_ISREG(os.lstat(file).st_mode):
            with open(file, encoding="utf-8-sig", errors="surrogateescape") as text:
                return Rules(text.read(MAX_RULES_BYTES).splitlines(), base)
    return Rules(())
