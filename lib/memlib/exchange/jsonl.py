"""Reading JSON Lines as people and tools write them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from memlib.base.errors import InvalidInputError, MemError
from memlib.base.record import Json

MAX_LINE_CHARACTERS = 32_000_000
MAX_HISTORY_CHARACTERS = 2_000_000_000  # an exported memory has all of its revisions on one line
_HISTORY = r'"revisions"\s*:\s*\['


@contextmanager
def at_line(name: str, number: int) -> Iterator[None]:
    """Name the line in any error that the block raises."""
    try:
        yield
    except MemError as error:
        hint = f"{error.hint} Nothing was imported.".strip()
        raise type(error)(f"{name}, line {number}: {error.message}", hint, code=error.code) from None


def read_objects(file: IO[str], name: str) -> Iterator[tuple[int, Json]]:
    """Each line's number and object, with its keys in lower case. Blank lines are passed over."""
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
        with at_line(name, number):
            text = _whole(line, file).strip().removeprefix("\ufeff")  # files that were joined keep their BOMs
            if not text:
                continue
            record = _parse(text)
        yield number, record


def _whole(line: str, file: IO[str]) -> str:
    """Read on to the end of a line that was cut off, if it is a memory's history."""
    limit = MAX_LINE_CHARACTERS
    if len(line) > limit and re.search(_HISTORY, line):
        limit = MAX_HISTORY_CHARACTERS
        if not line.endswith("\n"):
            line += file.readline(limit + 1 - len(line))
    if len(line) > limit:
        raise InvalidInputError(f"it is over {limit:,} characters", code="too_large")
    return line


def _parse(line: str) -> Json:
    hint = "Put one JSON object on each line; `jq -c '.[]'` turns an array into that."
    try:
        record = json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        raise InvalidInputError(f"not valid JSON ({error.msg} at column {error.colno})", hint) from None
    except (ValueError, RecursionError):
        raise InvalidInputError("its JSON is nested too deeply or has too long a number") from None
    if not isinstance(record, dict):
        raise InvalidInputError("not a JSON object", hint)
    return {key.strip().lower(): value for key, value in record.items()}
