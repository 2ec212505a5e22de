"""What a person typed in rejecting a call. No hook fires for that, so it is read from the transcript's end."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterator

from memlib.base.files import regular_only
from memlib.base.record import Json
from memlib.hosts.interface import Event

TAIL_BYTES = 128 << 10
_MARKS = (b"he user said:", b"he user provided the following reason")


def typed_rejections(event: Event, known: Collection[str]) -> dict[str, str]:
    errors = {call: error for line in _marked_lines(event.transcript) for call, error in _errors_in(line)}
    if event.failed and any(mark.decode() in event.output for mark in _MARKS):
        errors[event.call_id] = event.output
    found = {}
    for call in errors.keys() - known:
        from memlib.hosts.claude.prompts import refusal_in
        from memlib.hosts.transcripts.values import joined

        _, found[call] = refusal_in({}, joined(errors[call])) or ("", "")
    return found


def _marked_lines(path: str | None) -> list[bytes]:
    if not path:
        return []
    try:
        with open(path, "rb", buffering=0, opener=regular_only) as file:
            size = os.fstat(file.fileno()).st_size
            tail = os.pread(file.fileno(), TAIL_BYTES, max(size - TAIL_BYTES, 0))
    except (OSError, ValueError):  # capture reports a transcript that cannot be read
        return []
    marks = [mark for mark in _MARKS if mark in tail]
    return [line for mark in marks for line in tail.split(b"\n") if mark in line and b'"is_error"' in line]


def _errors_in(line: bytes) -> Iterator[tuple[str, object]]:
    """The id and the content of each failed result in a record."""
    try:
        record: Json = json.loads(line)
        blocks = record["message"]["content"] if record["type"] == "user" else []
        yield from ((str(each["tool_use_id"]), each["content"]) for each in blocks if each.get("is_error"))
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        return  # cut off by the start of the tail, or of a shape that is not known
