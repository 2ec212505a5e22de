"""Patterns in the syntax of `.gitignore`, for `.memignore`, `index.include` and folders outside git."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from memlib.base.globs import path_expression

MAX_RULES_BYTES = 1 << 20
NEVER_ENTERED = frozenset(
    ".git .hg .svn .jj node_modules __pycache__ .venv .tox .mypy_cache .pytest_cache .ruff_cache".split()
)


class _Rule(NamedTuple):
    selects: bool
    is_anchored: bool  # otherwise it is matched against a name alone
    expression: str


def _rule(pattern: str) -> _Rule:
    body = pattern.removeprefix("!").removesuffix("/")
    ending = "/" if pattern.endswith("/") else "/?"  # a folder is matched with one slash more than a file
    return _Rule(not pattern.startswith("!"), "/" in body, path_expression(body.removeprefix("/")) + ending)


def _any_of(expressions: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(expressions) or "(?!)")


def _trimmed(line: str) -> str:
    pattern = line.rstrip()
    return line[: len(pattern) + 1] if pattern.endswith("\\") else pattern


class Rules:
    def __init__(self, lines: Iterable[str], base: str = "") -> None:
        self._base = base
        rules = []
        for pattern in map(_trimmed, lines):
            if pattern.strip("!/") and not pattern.startswith("#"):
                with suppress(ValueError):  # git too passes over a pattern such as [z-a]
                    rules.append(_rule(pattern))
        # Neighbours that agree are tried as one, and the last come first.
        self._runs: list[tuple[bool, re.Pattern[str], re.Pattern[str]]] = []
        for selects, neighbours in groupby(reversed(rules), lambda rule: rule.selects):
            run = list(neighbours)
            names = _any_of(rule.expression for rule in run if not rule.is_anchored)
            paths = _any_of(rule.expression for rule in run if rule.is_anchored)
            self._runs.append((selects, names, paths))

    def __bool__(self) -> bool:
        return bool(self._runs)

    def verdict(self, path: str) -> bool | None:
        """Whether the last rule that matches selects the path; None if none matches. A folder ends with a slash."""
        whole = path.removeprefix(self._base) + "/"
        name = whole[whole.rstrip("/").rfind("/") + 1 :]
        for selects, names, paths in self._runs:
            if names.fullmatch(name) or paths.fullmatch(whole):
                return selects
        return None

    def cover(self, path: str) -> bool:
        """Whether the path or a folder above it is selected."""
        folders = (path[: slash.end()] for slash in re.finditer("/", path))
        return bool(self) and (any(map(self.verdict, folders)) or bool(self.verdict(path)))


def ignored_by(rules: list[Rules], path: str) -> bool:
    """`rules` has those of the innermost folder first."""
    for each in rules:
        if (verdict := each.verdict(path)) is not None:
            return verdict
    return False


def read_rules(file: str, base: str = "") -> Rules:
    with suppress(OSError):
        if stat.S_ISREG(os.lstat(file).st_mode):
            with open(file, encoding="utf-8-sig", errors="surrogateescape") as text:
                return Rules(text.read(MAX_RULES_BYTES).splitlines(), base)
    return Rules(())
