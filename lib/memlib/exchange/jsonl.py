"""Reading JSON Lines as people and tools write them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from memlib.base.errors import InvalidInputError, MemError
from memlib.base.record import Json

MAX_LINE_CHARACTERS = 32_000_000  # an exported memory has all of its revisions on one line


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
        if text := line.strip().removeprefix("\ufeff"):  # files that were joined keep their BOMs
            with at_line(name, number):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InvalidInputError(
                        f"it is over {MAX_LINE_CHARACTERS:,} characters", code="too_large"
                    )
                record = _parse(text)
            yield number, record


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
