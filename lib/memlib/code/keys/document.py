"""What each format is read into."""

from __future__ import annotations

from typing import NamedTuple

MAX_BYTES = 500_000
MAX_KEYS = 20_000  # with the items of lists, and with aliases written out
MAX_DEPTH = 64

KeyPath = tuple[str | int, ...]


class Document(NamedTuple):
    value: object  # dictionaries, lists and plain values
    lines: dict[
        KeyPath, tuple[int, int]
    ]  # the first and last of each key; one that has none is on its parent's


def check_limits(keys: int, depth: int) -> None:
    if keys > MAX_KEYS:
        raise ValueError(f"it has over {MAX_KEYS:,} keys")
    if depth > MAX_DEPTH:
        raise ValueError(f"it is nested over {MAX_DEPTH} deep")
