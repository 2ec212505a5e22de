"""A form of command: what the failing calls have in common, whatever their paths, numbers and names."""

from __future__ import annotations

import re
from typing import NamedTuple

from memlib.upkeep.pitfalls.steps import Step, is_bare

NUMBER = "N"
_NUMBERED = re.compile(r"(?<![^/])(?:\d+|(?=[a-f]*\d)[0-9a-f-]{7,})(?![^/])")
_BUNDLE = re.compile(r"-[A-Za-z]{1,5}\d*")


def is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"


def shape(word: str) -> str:
    """A flag without its value, and a path without its numbers."""
    if is_flag(word):
        return word.partition("=")[0]
    if not word:
        return "''"
    return _NUMBERED.sub(NUMBER, word.partition("?")[0].removeprefix("./").rstrip("/")) or word


def has_word(step: Step, wanted: str) -> bool:
    """`wanted` is a shape, or a variable as `NAME=`. A short flag may be in a bundle."""
    if wanted.endswith("="):
        return any(each.startswith(wanted) for each in step.variables)
    is_short = is_flag(wanted) and len(wanted) == len("-x")
    return any(
        shape(word) == wanted or (is_short and wanted[1] in word and _BUNDLE.fullmatch(word))
        for word in step.words[1:]
    )


class Form(NamedTuple):
    head: str  # the words that it starts with
    detail: str = ""  # the shape of a further word that it has
    bare: str = ""  # a character that it leaves unquoted

    @property
    def clues(self) -> list[str]:
        """Text that every such command holds, which is far quicker to look for."""
        pieces = [] if len(self.detail) <= len("-x") else self.detail.split("/")
        return [*self.head.split(), *(each for each in (*pieces, self.bare) if each not in ("", NUMBER))]

    def fits(self, step: Step) -> bool:
        head = tuple(self.head.split())
        if step.words[: len(head)] != head or (self.detail and not has_word(step, self.detail)):
            return False
        return not self.bare or any(
            is_bare(self.bare, typed) for typed in step.typed[1:] if typed.startswith(self.detail)
        )

    @property
    def command(self) -> str:
        return f"{self.head} {self.detail}".strip()

    @property
    def trigger(self) -> str:
        detail = "/".join("*" if piece == NUMBER else piece for piece in self.detail.split("/"))
        return f"command: {self.head} {detail}".strip() + ("=*" if self.bare and detail else "")

    @property
    def wording(self) -> str:
        return f"`{self.command}`" + (f" with an unquoted {self.bare}" if self.bare else "")
