"""The result of `mem changes --check`, as plain lines or as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memlib.base.text import count, one_line, printable

if TYPE_CHECKING:
    from memlib.app.code.check import Checked

TEXT_CHARACTERS = 300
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
        yield from (f"  {anchor.status}: {_shown(anchor.target)}" for anchor in memory.about)
    if checked.stale:
        yield from ("", ADVICE)


def check_markdown(checked: Checked) -> Iterator[str]:
    if not checked.stale:
        yield summary(checked)
        return
    yield from (f"**{summary(checked)}**", "")
    room = MARKDOWN_CHARACTERS
    for shown, memory in enumerate(checked.stale):
        lines = [
            f"- {_code(memory.path)}" + (f" (id {_code(memory.id)})" if memory.id else ""),
            f"  - says: {_code(memory.text)}",
            *(f"  - {anchor.status}: {_code(anchor.target)}" for anchor in memory.about),
        ]
        if (room := room - sum(len(line) + 1 for line in lines)) < 0:
            yield f"- and {len(checked.stale) - shown:,} more"
            break
        yield from lines
    yield from ("", ADVICE)
