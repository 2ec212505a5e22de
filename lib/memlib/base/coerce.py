"""Values that arrive in a looser form than they should: from a config file, an import or an MCP client."""

from __future__ import annotations

import json
from collections.abc import Sequence

from memlib.base.errors import InvalidInputError

Texts = str | Sequence[str]

_TRUTH = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


def _refuse(name: str, wanted: str, value: object) -> InvalidInputError:
    return InvalidInputError(f"`{name}` must be {wanted}, not {repr(value)[:60]}")


def as_text(value: object, name: str) -> str:
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        raise _refuse(name, "text", value)
    return str(value)


def as_flag(value: object, name: str) -> bool:
    word = str(value).strip().lower()
    if word not in _TRUTH:
        raise _refuse(name, "true or false", value)
    return _TRUTH[word]


def as_count(value: object, name: str) -> int:
    digits = str(value).strip().removesuffix(".0")
    if not digits.isdecimal() or len(digits) > 12:
        raise _refuse(name, "a whole number, 0 or more", value)
    return int(digits)


def as_texts(value: object, name: str) -> list[str]:
    """A list, a list written as JSON, or one bare item."""
    if isinstance(value, str) and value.lstrip().startswith(('["', "['", "[]", '[ "', "[\n", "{")):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            raise _refuse(name, 'a list of texts, such as ["a", "b"]', value) from None
    items = value if isinstance(value, (list, tuple)) else [value]
    return [text for item in items if (text := as_text(item, name).strip())]
