"""A verdict and its diff, in words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from memlib.base.text import one_line
from memlib.memories.anchors.drift.claims import stems
from memlib.memories.anchors.drift.model import CONTRADICTED, Judged, Particular, StaleAnchor

MAX_COMMITS = 10
MAX_PARTICULARS = 4
LINE_CHARACTERS = 160


def verdict_words(particulars: Iterable[Particular]) -> str:
    said = [one_line(str(each), LINE_CHARACTERS) for each in particulars]
    more = f", and {len(said) - MAX_PARTICULARS} more" if len(said) > MAX_PARTICULARS else ""
    return f"{CONTRADICTED}: {', '.join(said[:MAX_PARTICULARS])}{more}" if said else "unclear"


def explanation(memory: Judged) -> Iterator[str]:
    if not memory.verdict:
        yield "It is not stale, so there is no change to show."
        return
    unclear = "unclear: the code has changed, but nothing that the memory states is known to be gone"
    yield verdict_words(memory.particulars) if memory.particulars else unclear
    if memory.correction:
        yield f"corrected: {memory.correction}"
    for anchor in sorted(memory.stale, key=lambda each: each.verdict != CONTRADICTED):
        yield from ("", f"{anchor.target} is {anchor.status}")
        if anchor.candidates:
            yield f"  it may now be {' or '.join(anchor.candidates)}"
        if anchor.uncommitted:
            yield "  not committed yet"
        for commit in anchor.commits[:MAX_COMMITS]:
            yield f"  {commit.id[:10]}  {commit.time[:10]}  {one_line(commit.subject, LINE_CHARACTERS)}"
        if len(anchor.commits) > MAX_COMMITS:
            yield f"  and {len(anchor.commits) - MAX_COMMITS} earlier commits"
        yield from (f"  asked in {each.id}: {each.text}" for each in anchor.requests)
        yield from (anchor.diff or f"  {anchor.note}").split("\n")


def short_diff(text: str, anchor: StaleAnchor, limit: int) -> list[str]:
    """The diff if it has at most `limit` lines, and else those that bear most on the memory's `text`."""
    if not anchor.diff:
        return [anchor.note or ""]
    lines = anchor.diff.split("\n")[2:]
    if len(lines) <= limit:
        return [line if len(line) <= LINE_CHARACTERS else f"{line[:LINE_CHARACTERS]}…" for line in lines]
    telling = telling_lines(text, anchor, limit // 2)
    return [f"@@ {len(telling)} of the diff's {len(lines):,} lines @@", *telling]


def telling_lines(text: str, anchor: StaleAnchor, limit: int) -> list[str]:
    """The few changed lines that bear most on the memory's `text`, in their order."""
    lines = [line for line in (anchor.diff or "").split("\n")[2:] if line[:1] in "+-" and line[1:].strip()]
    stemmed = [stems(line) for line in lines]

    def ranked(signs: str, words: frozenset[str]) -> list[int]:
        def bearing(at: int) -> tuple[bool, int]:
            return _has_particular(lines[at], anchor), len(stemmed[at] & words)

        return sorted((at for at, line in enumerate(lines) if line[0] in signs), key=bearing, reverse=True)

    # First the old line that is most like the memory, and the new line that is most like that.
    old = ranked("-", stems(text))[:1]
    new = ranked("+", stemmed[old[0]])[:1] if old else []
    best = list(dict.fromkeys([*old, *new, *ranked("+-", stems(text))]))[:limit]
    return [f"{lines[at][0]} {one_line(lines[at][1:], LINE_CHARACTERS)}" for at in sorted(best)]


def _has_particular(line: str, anchor: StaleAnchor) -> bool:
    stated = (each.says if line[0] == "-" else each.now for each in anchor.particulars)
    return any(each and re.search(rf"(?<!\w){re.escape(each)}(?!\.?\w)", line) for each in stated)
