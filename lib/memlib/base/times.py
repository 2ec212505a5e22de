"""Stored times: ISO 8601 in UTC, to the second, so that they sort as text."""

from __future__ import annotations

import time

DAY = 86_400


def iso(epoch: float) -> str:
    year, month, day, hour, minute, second, *_ = time.gmtime(epoch)
    return f"{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}Z"


def now(offset: float = 0) -> str:
    """The time `offset` seconds from now."""
    return iso(time.time() + offset)


def sql_after(column: str, now: str) -> str:
    """SQL for the time of a change to a row. In a merge the later row wins, so it must follow the last change."""
    return f"max({now}, coalesce(strftime('%Y-%m-%dT%H:%M:%SZ', {column}, '+1 second'), ''))"
