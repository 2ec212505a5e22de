"""Names in chat: a session is given one, and a person chooses one. They are kept in lower case."""

from __future__ import annotations

import re

from memlib.base.errors import InvalidInputError
from memlib.base.text import one_line

EVERYONE = "all"
MAX_CHARACTERS = 40
_RESERVED = (EVERYONE, "everyone", "mem", "watch", "desk")
_WORDS = """otter heron maple cedar finch lynx quartz raven birch coral gecko ibis juniper koala lotus marten
newt opal puffin robin sorrel tapir vole walnut yarrow zebra aspen bison dingo egret fern""".split()


def assigned(number: int) -> str:
    """The number keeps it unique. The word makes a slip of one digit an error, and not mail for another."""
    return f"{_WORDS[(number - 1) % len(_WORDS)]}-{number}"


def canonical(name: str) -> str:
    import unicodedata

    return unicodedata.normalize("NFKC", name).strip().removeprefix("@").lower()


def chosen(given: str) -> str:
    name = canonical(given)
    if len(name) > MAX_CHARACTERS or not re.fullmatch(r"\w[\w.-]*", name):
        raise InvalidInputError(
            f"{one_line(given, MAX_CHARACTERS)!r} cannot be a name",
            f"Use one word of up to {MAX_CHARACTERS} letters, digits, dots, dashes and underscores.",
        )
    word, _, number = name.rpartition("-")
    if name in _RESERVED or (word in _WORDS and number.isdecimal()):
        raise InvalidInputError(f"the name {name} is kept for mem and its sessions", "Choose another.")
    return name
