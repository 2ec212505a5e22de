"""Text for people. Everything that was stored passes through `printable` here."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence

from mem_console.app import App
from memlib.base.text import excerpt, printable
from memlib.memories.anchors.drift.access import contradiction, with_verdicts
from memlib.memories.anchors.status import is_stale
from memlib.memories.model import Memory, Source
from memlib.memories.scopes import scope_labels
from memlib.recall.wording import said
from memlib.sessions.model import Turn

PIPED_TEXT_WIDTH = 300
MIN_TEXT_WIDTH = 30
HIT_LINES = 3
_STEM_LETTERS = 4
_STYLES = {"name": "36", "dim": "2", "match": "1;33", "ok": "32", "warning": "33", "fault": "31"}


def styled(app: App, text: str, style: str) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if app.colour and text else text


def table(app: App, rows: Sequence[Sequence[object]]) -> Iterator[str]:
    """Aligned columns, the first of them set off."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *rest in cells:
        padded = [cell.ljust(width) for cell, width in zip(rest, widths[1:], strict=True)]
        yield "  ".join([styled(app, first.ljust(widths[0]), "name"), *padded]).rstrip()


def details(app: App, fields: dict[str, object]) -> Iterator[str]:
    return table(app, [(name, value) for name, value in fields.items() if value not in (None, "")])


def highlighted(app: App, text: str, words: Iterable[str]) -> str:
    """Matching is by stem, so the word's start is what is looked for."""
    stems = [word[: max(_STEM_LETTERS, len(word) - 3)] if word.isalpha() else word for word in words]
    if not app.colour or not stems:
        return text
    either = "|".join(map(re.escape, sorted(stems, key=len, reverse=True)))
    return re.sub(rf"(?i:{either})[a-z]*", lambda match: styled(app, match[0], "match"), text)


def entries(
    app: App, heads: Sequence[Sequence[str]], texts: Sequence[tuple[str, Sequence[str]]], lines: int
) -> Iterator[str]:
    """Aligned heads, each followed by its text, which wraps to `lines` lines on a terminal."""
    widths = [max(map(len, column)) for column in zip(*heads, strict=True)]
    indent = sum(widths) + 2 * len(widths)
    columns = os.get_terminal_size().columns if sys.stdout.isatty() else 0
    for (first, *rest), (text, words) in zip(heads, texts, strict=True):
        labels = "  ".join(printable(cell).ljust(width) for cell, width in zip(rest, widths[1:], strict=True))
        if columns:
            import textwrap

            room = max(columns - indent, MIN_TEXT_WIDTH)
            parts = textwrap.wrap(
                printable(excerpt(text, room * lines, words)), room, max_lines=lines, placeholder="…"
            )
        else:
            parts = [printable(excerpt(text, PIPED_TEXT_WIDTH, words))]
        body = ("\n" + " " * indent).join(highlighted(app, part, words) for part in parts)
        yield f"{styled(app, first.ljust(widths[0]), 'name')}  {styled(app, labels, 'dim')}  {body}"


def marks(memory: Memory) -> str:
    verdict = contradiction(memory)
    found = {
        "pinned": memory.pinned,
        memory.state: memory.state != "active",
        "stale": is_stale(memory),
        verdict: verdict,
        f"on {memory.branch}": memory.branch,
    }
    return "".join(f"[{mark}] " for mark, applies in found.items() if applies)


def memory_list(app: App, memories: Sequence[Memory]) -> Iterator[str]:
    labels = scope_labels(app.workspace)
    heads = [(memory.id, memory.kind, labels[memory.scope]) for memory in memories]
    judged = with_verdicts(app.workspace, memories)
    return entries(app, heads, [(marks(memory) + memory.text, ()) for memory in judged], 1)


def turn_in_full(app: App, turn: Turn) -> str:
    head = printable(f"{turn.speaker or turn.tool or turn.role}  {turn.time}  {turn.id}")
    return f"{styled(app, head, 'name')}\n{printable(said(turn))}\n"


def writer(source: Source) -> str:
    commit = source.commit[:8] if source.commit else None
    parts = {"": source.agent or source.author, "in ": source.host, "on ": source.branch, "at ": commit}
    return " ".join(f"{word}{value}" for word, value in parts.items() if value)


def size(byte_count: int) -> str:
    return f"{byte_count / 1e6:.1f} MB" if byte_count >= 1e6 else f"{byte_count / 1e3:.0f} kB"
