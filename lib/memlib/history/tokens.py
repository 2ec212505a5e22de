"""What a passage is found by: hashes of its words and of the names in it, each after a letter that gives its part."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable

from memlib.memories.trigger_words import key_words

WORD = "w"
HEADLINE = "h"  # a word of a commit's subject, or of how the person began: what the passage is about
STATED = "s"  # a name in the words of a person or of a commit
ANSWERED = "a"  # a name in the agent's reply
MENTIONED = "p"  # a plain word in the agent's side of some talk, which may be a name
CHANGED = "c"  # the name of a definition whose lines were changed
AMENDS = "m"  # a token by itself: the passage goes back on an earlier decision

MAX_NAMES = 60
HEADLINE_CHARACTERS = 200
_FILE_NAME = r"[\w@-][\w.@-]{0,80}\.[A-Za-z]\w{0,9}\b"
_NAME = r"[A-Za-z_$][\w$]{2,80}"
_HUMP = r"(?<=[a-z0-9])(?=[A-Z])"


def token(part: str, text: str) -> str:
    return f"{part}{zlib.crc32(text.encode(errors='replace')):08x}"


def tokens_of(part: str, texts: Iterable[str]) -> set[str]:
    return {token(part, text) for text in texts}


def word_tokens(text: str, part: str = WORD) -> set[str]:
    return tokens_of(part, (word for word in key_words(re.sub(_HUMP, " ", text)) if len(word) > 1))


def headline_tokens(text: str) -> set[str]:
    return word_tokens(text.partition("\n")[0][:HEADLINE_CHARACTERS], HEADLINE)


def as_words(found: Iterable[str]) -> set[str]:
    return {WORD + each[1:] for each in found}


def of_part(found: Iterable[str], part: str) -> set[str]:
    return {each for each in found if each[0] == part}


def is_distinctive(name: str) -> bool:
    """Spelt as only code is, unlike a function called `redact` or `Status`."""
    return "_" in name.strip("_") or bool(re.search(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[a-z]\d", name))


def _is_qualified(text: str, name: re.Match[str]) -> bool:
    """The last part of `package.module.name` or `Type::name`."""
    before = text[max(name.start() - 80, 0) : name.start()]
    return before.endswith((".", "::")) and bool(re.search(r"\w(?:\.\w+\.|::)$", before))


def names_in(text: str) -> list[str]:
    """The words that are written as code: by their spelling, in backticks, or called. Files go by their last name."""
    names = re.findall(_FILE_NAME, text)
    for match in re.finditer(_NAME, text):
        before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
        is_marked = after == "(" or (before in ("`", ":", ".") and after == "`") or _is_qualified(text, match)
        if is_marked or is_distinctive(match[0]):
            names.append(match[0])
    return list(dict.fromkeys(names))[:MAX_NAMES]
