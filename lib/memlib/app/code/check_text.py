"""The result of `mem changes --check`, as plain lines or as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memlib.base.text import count, one_line, printable
from memlib.memories.anchors.drift.model import particulars_of
from memlib.memories.anchors.drift.text import short_diff, verdict_words

if TYPE_CHECKING:
    from memlib.app.code.check import Checked, StaleMemory

TEXT_CHARACTERS = 300
DIFF_LINES = 24  # of one anchor
MARKDOWN_CHARACTERS = 60_000  # a comment on GitHub holds 65,536
ADVICE = (
    "If a memory no longer holds, correct its file or delete it. "
    "If it does, add a few words to its text or, in a clone that syncs, run `mem confirm ID` and `mem sync`."
)


def _shown(text: str) -> str:
    return printable(one_line(text, TEXT_CHARACTERS))


def _code(text: str) -> str:
    """A code span that the text cannot close. In one, nothing is a link, a mention, an image or HTML."""
    line = _shown(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def _verdict(memory: StaleMemory) -> str:
    return verdict_words(particulars_of(memory.changes))


def _diff_block(lines: list[str]) -> list[str]:
    """Inside a list's item, with a fence that no line can close."""
    lines = [printable(line) for line in lines]
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", " ".join(lines))), default=0))
    return [f"    {line}" for line in (f"{fence}diff", *lines, fence)]


def _item(memory: StaleMemory, *, with_diff: bool) -> Iterator[str]:
    yield f"- {_code(memory.path)}" + (f" (id {_code(memory.id)})" if memory.id else "")
    yield f"  - says: {_code(memory.text)}"
    yield f"  - verdict: {_code(_verdict(memory))}"
    if memory.correction:
        yield f"  - correct: {_code(memory.correction)}"
    for anchor in memory.changes:
        yield f"  - {anchor.status}: {_code(anchor.target)}"
        if with_diff:
            yield from _diff_block(short_diff(memory.text, anchor, DIFF_LINES))


def summary(checked: Checked) -> str:
    if not checked.checked:
        return "There are no shared memories in `.mem/memories/` to check."
    shared = count(checked.checked, "shared memory", "shared memories")
    if not checked.stale:
        return f"This change makes no memory stale ({shared} checked)."
    return f"This change makes {len(checked.stale):,} of {shared} stale."


def check_lines(checked: Checked) -> Iterator[str]:
    yield summary(checked)
    for memory in checked.stale:
        # No line starts with a file's own words, which a CI runner might take for a command.
        yield from ("", _shown(memory.path) + (f" [{memory.id}]" if memory.id else ""))
        yield f"  says:    {_shown(memory.text)}"
        yield f"  verdict: {_shown(_verdict(memory))}"
        if memory.correction:
            yield f"  correct: {_shown(memory.correction)}"
        for anchor in memory.changes:
            yield f"  {anchor.status}: {_shown(anchor.target)}"
            yield from (f"    | {printable(line)}" for line in short_diff(memory.text, anchor, DIFF_LINES))
    if checked.stale:
        yield from ("", ADVICE)


def check_markdown(checked: Checked) -> Iterator[str]:
    if not checked.stale:
        yield summary(checked)
        return
    yield from (f"**{summary(checked)}**", "")
    room = MARKDOWN_CHARACTERS
    for shown, memory in enumerate(checked.stale):
        lines = list(
            _item(memory, with_diff=room > MARKDOWN_CHARACTERS // 2)
        )  # the rest is for more memories
        if (room := room - sum(len(line) + 1 for line in lines)) < 0:
            yield f"- and {len(checked.stale) - shown:,} more"
            break
        yield from lines
    yield from ("", ADVICE)
