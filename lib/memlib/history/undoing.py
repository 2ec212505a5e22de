"""Telling when a change undoes a correction, a fix or a revert."""

from __future__ import annotations

import re
from typing import NamedTuple

from memlib.code.roles import PROSE, role_of
from memlib.history.lines import marks_of
from memlib.history.passages import CORRECTION, FIX, FIX_WORTH, History, Passage, Touch
from memlib.hosts.edits import Edit

MAX_FILES = 8  # a larger fix is mostly new work, whose lines are edited like any others
MAX_LINES = 50
# How much of what it did to the file must be undone. A person's word is guarded more closely.
SHARE = 0.5
CORRECTION_SHARE = 0.15
BARE_SHARE = 1.0  # of a fix that gives no reason, by which to judge a smaller change
LONG_LINE_PIECES = 10  # adding to a shorter line, as to `limit = 60`, changes all that it says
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
    marks: set[int]


def _says_why(passage: Passage) -> bool:
    """A fix called "Fix a few more spots" gives the agent nothing to weigh."""
    if passage.kind != FIX:
        return bool(passage.kind)
    first_paragraphs = re.split(r"\n[\w-]+: ", passage.message or "")[0]  # without its trailers
    return not _VAGUE.issuperset(re.findall(r"\w+", first_paragraphs.lower()))


def guarded(history: History, path: str) -> list[Touch]:
    """What a person asked for comes first, and then the latest."""
    if role_of(path) == PROSE:
        return []
    touches = [
        each
        for each in history.touches(path)
        if _says_why(each.passage) and each.passage.files <= MAX_FILES and (each.added or each.removed)
    ]
    return sorted(
        touches, key=lambda each: (each.passage.kind == CORRECTION, each.passage.order), reverse=True
    )


def standing(touch: Touch, marks: set[int]) -> Standing:
    return Standing(len(touch.added & marks), len(touch.removed & marks))


def _share_to_undo(passage: Passage) -> float:
    if passage.kind == CORRECTION:
        return CORRECTION_SHARE
    return BARE_SHARE if passage.kind == FIX and passage.worth <= FIX_WORTH else SHARE


def undone(touch: Touch, before: Standing, after: Standing) -> Undone | None:
    share = _share_to_undo(touch.passage)
    if 0 < len(touch.removed) <= MAX_LINES and after.back - before.back >= share * len(touch.removed):
        return Undone(touch.passage, "brings back lines removed by", touch.removed)
    if 0 < len(touch.added) <= MAX_LINES and before.kept - after.kept >= share * len(touch.added):
        return Undone(touch.passage, "removes lines put there by", touch.added)
    return None


def _pieces(line: str) -> list[str]:
    return re.findall(r"\w+|\S", line)


def _lies_within(pieces: list[str], longer: list[str]) -> bool:
    rest = iter(longer)
    return all(piece in rest for piece in pieces)


def marks_after(before: list[str], after: list[str]) -> set[int]:
    """Those of a changed file. A long line still counts if it only gained something, such as an argument."""
    gone, new = set(before) - set(after), set(after) - set(before)
    if len(gone) > MAX_LINES or len(new) > MAX_LINES:
        return marks_of(after)
    code = [_pieces(line) for line in new if marks_of([line])]  # a line that became a comment is gone
    extended = []
    for line in gone:
        pieces = _pieces(line)
        if len(pieces) >= LONG_LINE_PIECES and any(_lies_within(pieces, each) for each in code):
            extended.append(line)
    return marks_of([*after, *extended])


def lines_with(lines: list[str], edits: list[Edit]) -> list[str]:
    """The file as it will be once the edits are made."""
    text = "\n".join(lines)
    for edit in edits:
        if edit.old is None:
            text = edit.new
        elif edit.old and edit.old in text:
            text = text.replace(edit.old, edit.new)
        else:
            text += f"\n{edit.new}"
    return text.split("\n")


def lines_without(lines: list[str], edits: list[Edit]) -> list[str] | None:
    """The file as it was before the edits. None if they do not tell."""
    if not edits or any(edit.old is None for edit in edits):
        return None
    text = "\n".join(lines)
    for edit in reversed(edits):
        old = edit.old or ""
        if text.count(edit.new) == 1:
            text = text.replace(edit.new, old)
        else:  # a deletion, or the place is not known
            text += f"\n{old}"
    return text.split("\n")
