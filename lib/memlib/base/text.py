"""Keeping users' text as text: in the store, on a terminal and in an agent's context."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from memlib.base.errors import UnknownChoiceError

# Control characters, and the bidirectional overrides that make a line read as another.
_CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
LONGEST_WORD = 24
FRAME_TAG = "mem-data"
MARKER = "[redacted]"


def storable(text: str) -> str:
    """`text` with plain line endings, and without what SQLite cannot hold: NULs and lone surrogates."""
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").lstrip("\ufeff")
    if "\r\n" in text:  # with all of the CRs, so that a second pass changes nothing
        text = re.sub(r"(?<!\r)\r++\n", "\n", text)
    return text.replace("\0", "\ufffd")


def printable(text: str) -> str:
    """`text` with control characters spelt out, so that it cannot drive a terminal."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_CONTROL, lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str, limit: int) -> str:
    """Shortened between words, unless that would lose much, as with a long path or a script without spaces."""
    line = " ".join(text[: limit * 4].split())
    if len(line) <= limit and len(text) <= limit * 4:
        return line
    space = line.rfind(" ", max(limit - LONGEST_WORD, limit * 2 // 3), limit)
    return line[: space if space > 0 else limit - 1].rstrip() + "…"


def excerpt(text: str, limit: int, words: Iterable[str] = ()) -> str:
    """One line of at most `limit` characters, starting near the first of `words` that the start lacks."""
    if len(text) > limit:
        lowered = text.lower()
        places = [place for word in words if (place := lowered.find(word.lower())) >= 0]
        if places and min(places) > limit * 3 // 4:
            return "…" + one_line(text[min(places) - limit // 4 :], limit - 1)
    return one_line(text, limit)


def framed(label: str, content: str) -> str:
    """Stored text for an agent, in a frame that the text cannot close."""
    content = re.sub(rf"(?i)<(?=[\s/]{{0,20}}{FRAME_TAG})", "&lt;", printable(content))
    return f'<{FRAME_TAG} note="{label}">\n{content}\n</{FRAME_TAG}>'


def count(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def choice(value: str, choices: Sequence[str], what: str) -> str:
    """The one of `choices` that `value` names, whatever its case."""
    word = value.strip().lower()
    if word not in choices:
        error = UnknownChoiceError(
            f"{one_line(value, 40)!r} is not {'an' if what[0] in 'aeiou' else 'a'} {what}",
            f"Use one of: {', '.join(choices)}.",
        )
        error.word = word
        raise error
    return word


def word_starts(text: str) -> set[str]:
    """The first letters of its longer words: a quick way to rule out that two texts are alike."""
    words = (word.strip("`*_\"'()[].,:;!?") for word in text.lower().split())
    starts = {word[:4] for word in words if len(word) > 3}
    return (
        starts if text.isascii() else starts | {letter for letter in text if letter >= "\u0e00"}
    )  # no spaces
