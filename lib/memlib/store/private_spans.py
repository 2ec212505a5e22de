"""Text that its writer put between `<private>` and `</private>`."""

from __future__ import annotations

import re

PRIVATE_MARK = "[private]"
_TAG = r"(?i)<(/?)private>"
_QUOTES = ("``", '""', "''")
_BETWEEN_NAMED_TAGS = ("", "and", "or", ",", "/", "...", "…")


def _spans(text: str) -> list[tuple[int, int]]:
    """In the order of their starts. They may nest."""
    spans: list[tuple[int, int]] = []
    unclosed: list[re.Match[str]] = []
    for tag in re.finditer(_TAG, text):
        start, end = tag.span()
        if text[start - 1 : start] + text[end : end + 1] in _QUOTES:
            continue
        if not tag[1]:
            unclosed.append(tag)
        elif unclosed:
            opening = unclosed.pop()
            is_short = start - opening.end() < len(opening[0])
            if not (is_short and text[opening.end() : start].strip() in _BETWEEN_NAMED_TAGS):
                spans.append((opening.start(), end))
    for tag in unclosed:
        # A tag that is only spoken of stands apart, like a word. One that leads into text has lost its end.
        following = text[tag.end() : tag.end() + 1]
        if following.isalnum() or (tag.start() == 0 and following in ("\r", "\n")):
            spans.append((tag.start(), len(text)))
    return sorted(spans)


def without_private(text: str, *, keep_lines: bool = False) -> str:
    """With a mark in the place of each span. A mention of the tags stays as it is."""
    if "<" not in text:
        return text
    kept, position = [], 0
    for start, end in _spans(text):
        if start >= position:
            line_ends = "\n" * text.count("\n", start, end) if keep_lines else ""
            kept += [text[position:start], PRIVATE_MARK, line_ends]
            position = end
    return "".join(kept) + text[position:]
