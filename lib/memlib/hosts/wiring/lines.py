"""Adding and cutting whole lines in a file's own style."""

from __future__ import annotations


def newline_of(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def in_style_of(text: str, lines: str) -> str:
    return lines.replace("\n", newline_of(text))


def append_paragraph(text: str, paragraph: str) -> str:
    gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
    return text + in_style_of(text, gap + paragraph)


def cut_paragraph(text: str, start: int, end: int) -> str:
    """Without these lines, nor the blank one before them unless it still parts two paragraphs."""
    before, after = text[:start], text[end:]
    if before.endswith(("\n\n", "\n\r\n")) and not after.partition("\n")[0].strip():
        before = before.removesuffix("\n").removesuffix("\r")
    return before + after
