"""Text for people. Everything that was stored passes through `printable` here."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from mem_console.app import App
from mem_console.colours import painted
from memlib.base.text import excerpt, printable
from memlib.memories.anchors.drift.access import contradiction, with_verdicts
from memlib.memories.anchors.status import is_stale
from memlib.memories.model import Memory, Source
from memlib.memories.scopes import scope_labels
from memlib.recall.wording import said
from memlib.sessions.model import Turn

PIPED_TEXT_WIDTH = 300
HIT_LINES = 3
_STEM_LETTERS = 4


def styled(app: App, text: str, style: str) -> str:
    return painted(text, style) if app.colour and text else text


def table(app: App, rows: Sequence[Sequence[object]]) -> Iterator[str]:
    """Aligned columns, the first of them set off."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    if app.columns:
        from mem_console import layout

        named = [
            [styled(app, first, "name"), *(cell.expandtabs(4) for cell in rest)] for first, *rest in cells
        ]
        yield from layout.table(named, app.columns)
        return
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
    if app.columns:
        yield from _terminal_entries(app, heads, texts, lines)
        return
    widths = [max(map(len, column)) for column in zip(*heads, strict=True)]
    for (first, *rest), (text, words) in zip(heads, texts, strict=True):
        labels = "  ".join(printable(cell).ljust(width) for cell, width in zip(rest, widths[1:], strict=True))
        body = highlighted(app, printable(preview(app, text, PIPED_TEXT_WIDTH, words)), words)
        yield f"{styled(app, first.ljust(widths[0]), 'name')}  {styled(app, labels, 'dim')}  {body}"


def preview(app: App, text: str, limit: int, words: Sequence[str] = ()) -> str:
    """An excerpt that keeps a memory's marks. On a terminal it leaves out a word that was cut."""
    shown = excerpt(text, limit, words)
    if app.columns and shown.endswith("…"):
        shown = re.sub(r" [!-~]{1,20}…$", "…", shown)
    if shown.startswith("…") and not text.startswith("…"):
        marked = re.match(r"(?:\[[^\]\n]{1,80}\] )+", text)
        shown = (marked[0] if marked else "") + (
            re.sub(r"^…[!-~]{1,20} ", "…", shown) if app.columns else shown
        )
    return shown


def _terminal_entries(
    app: App, heads: Sequence[Sequence[str]], texts: Sequence[tuple[str, Sequence[str]]], lines: int
) -> Iterator[str]:
    from mem_console import layout

    rows = [
        [styled(app, first, "name"), *(styled(app, printable(cell), "dim") for cell in rest)]
        for first, *rest in heads
    ]
    for head, (text, words) in zip(layout.aligned(rows), texts, strict=True):
        is_beside = layout.width(head) + 2 <= app.columns - layout.MIN_TEXT_WIDTH
        indent = " " * (layout.width(head) + 2 if is_beside else 2)
        room = max(app.columns - len(indent), 2)
        shown = highlighted(app, printable(preview(app, text, room * lines, words)), words)
        body = f"\n{indent}".join(layout.shortened(shown, room, lines))
        yield (f"{head}  {body}" if is_beside else f"{head.rstrip()}\n{indent}{body}").rstrip()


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


def local_time(time: str) -> str:
    """To the minute, in the zone whose days `--since` and `--until` go by."""
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%dT%H:%M}"


def local_day(time: str) -> str:
    return local_time(time)[:10]


def writer(source: Source) -> str:
    commit = source.commit[:8] if source.commit else None
    parts = {"": source.agent or source.author, "in ": source.host, "on ": source.branch, "at ": commit}
    return " ".join(f"{word}{value}" for word, value in parts.items() if value)


def size(byte_count: int) -> str:
    return f"{byte_count / 1e6:.1f} MB" if byte_count >= 1e6 else f"{byte_count / 1e3:.0f} kB"
