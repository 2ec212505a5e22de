"""The few colours that a terminal gets."""

from __future__ import annotations

import re

_STYLES = {"name": "36", "dim": "2", "match": "1;33", "ok": "32", "warning": "33", "fault": "31"}


def painted(text: str, style: str) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"


def with_marks_painted(text: str) -> str:
    """The library words these marks too, so they are found in the finished text."""
    return re.sub(
        r"(?:\[|(?<=, )(?=\w+: ))(stale|contradicted)[\]:]",
        lambda mark: painted(mark[0], "warning" if mark[1] == "stale" else "fault"),
        text,
    )
