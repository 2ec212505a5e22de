"""Telling when a change undoes a correction, a fix or a revert."""

from __future__ import annotations

import re
from typing import NamedTuple

from memlib.code.roles import PROSE, role_of
from memlib.history.lines import marks_of
from memlib.history.passages import CORRECTION, FIX, History, Passage, Touch
from memlib.hosts.edits import Edit

MAX_FILES = 8  # a larger fix is mostly new work, whose lines are edited like any others
MAX_LINES = 50
# How much of what it did to the file must be undone. A person's word is guarded more closely.
SHARE = 0.25
CORRECTION_SHARE = 0.15
_VAGUE = frozenset(
    "fix fixes fixed bugfix bug bugs up a an the few some more small minor it spots things issues".split()
)


class Standing(NamedTuple):
    """How much of a passage's change a file shows."""

    kept: int  # of the lines that it added
    back: int  # of those that it removed


class Undone(NamedTuple):
    passage: Passage
    how: str


def _says_why(passage: Passage) -> bool:
    """A fix called "Fix a few more spots" gives the agent nothing to weigh."""
    if passage.kind != FIX:
        return bool(passage.kind)
    first_paragraphs = re.split(r"\n[\w-]+: ", passage.message or "")[0]  # without its trailers
    return not _VAGUE.issuperset(re.findall(r"\w+", first_paragraphs.lower()))


def guarded(history: History, path: str) -> list[Touch]:
    """The latest first."""
    if role_of(path) == PROSE:
        return []
    touches = [
        each
        for each in history.touches(path)
        if _says_why(each.passage) and each.passage.files <= MAX_FILES and (each.added or each.removed)
    ]
    return sorted(touches, key=lambda each: each.passage.order, reverse=True)


def standing(touch: Touch, marks: set[int]) -> Standing:
    return Standing(len(touch.added & marks), len(touch.removed & marks))


def undone(touch: Touch, before: Standing, after: Standing) -> Undone | None:
    share = CORRECTION_SHARE if touch.passage.kind == CORRECTION else SHARE
    if 0 < len(touch.removed) <= MAX_LINES and after.back - before.back >= share * len(touch.removed):
        return Undone(touch.passage, "brings back lines removed by")
    if 0 < len(touch.added) <= MAX_LINES and before.kept - after.kept >= share * len(touch.added):
        return Undone(touch.passage, "removes lines put there by")
    return None


def marks_with(text: str, edits: list[Edit]) -> set[int]:
    """Of the file as it will be once the edits are made."""
    for edit in edits:
        if edit.old is None:
            text = edit.new
        elif edit.old and edit.old in text:
            text = text.replace(edit.old, edit.new)
        else:
            text += f"\n{edit.new}"
    return marks_of(text.split("\n"))


def marks_without(text: str, edits: list[Edit]) -> set[int] | None:
    """Of the file as it was before the edits. None if they do not tell."""
    if not edits or any(edit.old is None for edit in edits):
        return None
    for edit in reversed(edits):
        old = edit.old or ""
        if text.count(edit.new) == 1:
            text = text.replace(edit.new, old)
        else:  # a deletion, or the place is not known
            text += f"\n{old}"
    return marks_of(text.split("\n"))
