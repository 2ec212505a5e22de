"""Taking values out of records that may hold anything. Nothing here raises."""

from __future__ import annotations

import json
import re
from datetime import UTC, datetime

from memlib.base import times
from memlib.base.record import Json

_UTC_TIME = re.compile(
    r"[12]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d[.\d]*Z", re.ASCII
)
_LAST_SECOND = 1e11  # a greater number counts milliseconds
_decode = json.JSONDecoder(strict=False).decode
_encode = json.JSONEncoder(ensure_ascii=False).encode


def parsed(source: object) -> Json | None:
    """The object that some JSON holds. Bad UTF-8 costs only the bad bytes."""
    if isinstance(source, bytes):
        source = source.decode(errors="replace").removeprefix("\ufeff")
    try:
        value = _decode(source) if isinstance(source, str) else None
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def dumped(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    try:
        return _encode(value)
    except (ValueError, RecursionError):
        return ""


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def pieces(content: object) -> list[str]:
    """The texts in a string, a block or a list of either."""
    blocks = content if isinstance(content, list) else [content]
    texts = (block.get("text") if isinstance(block, dict) else block for block in blocks)
    return [text for text in texts if text and isinstance(text, str)]


def joined(content: object) -> str:
    return content if isinstance(content, str) else "\n".join(pieces(content))


def answers_in(answers: object) -> str:
    """What a person answered to the agent's questions, a line for each, however the host nests them."""
    lines, waiting = [], [answers]
    while waiting:
        value = waiting.pop()
        if isinstance(value, (dict, list)):
            waiting += reversed(list(value.values()) if isinstance(value, dict) else value)
        elif line := string(value).strip():
            lines.append(line)
    return "\n".join(lines)


def between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()


def is_element(text: str) -> bool:
    """Whether it is wholly markup, as hosts wrap what they say in the user's name."""
    text = text.strip()
    return bool(re.match(r"<\w+[ >]", text) and re.search(r"</\w+>\Z", text[-100:]))


def without(text: str, *tags: str) -> str:
    """Less the elements that a host adds. They start a line, unlike a person's mention of one."""
    for tag in tags:
        if f"</{tag}>" in text:
            *closed, rest = text.split(f"</{tag}>")
            starts = (re.search(f"(?m)^<{tag}>", part) for part in closed)
            kept = (
                part[: at.start()] if at else f"{part}</{tag}>"
                for part, at in zip(closed, starts, strict=True)
            )
            text = "".join(kept) + rest
    return text


def seconds(value: object) -> float | None:
    """Since the epoch, from ISO 8601 or a count of seconds or milliseconds."""
    if isinstance(value, str):
        try:
            when = datetime.fromisoformat(value)
            value = when.replace(tzinfo=when.tzinfo or UTC).timestamp()
        except (ValueError, OverflowError):
            return None
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 < value < _LAST_SECOND * 1000:
        return None
    return value if value < _LAST_SECOND else value / 1000


def moment(value: object) -> str | None:
    if isinstance(value, str) and _UTC_TIME.fullmatch(value):  # the usual form, which needs no calendar
        return value[:19] + "Z"
    epoch = seconds(value)
    return None if epoch is None else times.iso(epoch)
