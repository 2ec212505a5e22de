"""An item of the review, for people."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from difflib import SequenceMatcher

from mem_console import render
from mem_console.app import App
from memlib.app.review.keys import by_key
from memlib.app.review.model import ReviewItem
from memlib.base.text import printable
from memlib.memories.anchors.drift.model import CONTRADICTED, Judged, StaleAnchor
from memlib.memories.anchors.drift.text import telling_lines, verdict_words
from memlib.memories.model import Memory
from memlib.memories.scopes import scope_labels

MIN_DIFF_LINES = 4
_SHORT_COMMITS = 3
_COMPARED_WORDS = 1_000
_DIFF_STYLES = {"+": "ok", "-": "fault", "@": "dim"}


class Card:
    """An item's lines, cut down to `height` if there is one."""

    def __init__(self, app: App, item: ReviewItem, width: int, height: int | None = None) -> None:
        self._app, self._item, self._width, self._height = app, item, width, height
        self.is_cut = False
        self.lines = [self._heading(), *self._memories()]
        if isinstance(item.memory, Judged):
            self._add_change(item.memory)
        self.lines = [part for line in self.lines for part in app.fitted(line).split("\n")]

    def _styled(self, text: str, style: str) -> str:
        return render.styled(self._app, printable(text), style)

    def _heading(self) -> str:
        item = self._item
        verdict = item.memory.verdict if isinstance(item.memory, Judged) else None
        title = f"{item.kind}, {verdict}" if verdict else item.kind
        return f"{self._styled(title, 'fault' if verdict == CONTRADICTED else 'warning')}: {item.reason}"

    def _memories(self) -> Iterator[str]:
        item, labels = self._item, scope_labels(self._app.workspace)
        keys = {choice.value: (key, choice.says) for key, choice in by_key(item).items()}
        for memory in (item.memory, *item.twins):
            facts = [
                memory.kind,
                labels[memory.scope],
                render.local_day(memory.updated),
                *(f"#{tag}" for tag in memory.tags),
            ]
            head = f"{self._styled(memory.id, 'name')}  {self._styled('  '.join(facts), 'dim')}"
            if self._height and (choice := keys.get(memory.id) or keys.get(memory.revision)):
                head += f"  {self._styled(choice[0], 'match')} {choice[1]}"
            yield from ("", head)
            yield from self._text(self._marks(memory) + memory.text, self._compared_with(memory))

    def _marks(self, memory: Memory) -> str:
        """Without what the heading says."""
        if isinstance(memory, Judged):
            memory = memory.replace(about=[], verdict=None, correction=None)
        return render.marks(memory).replace(f"[{self._item.kind}] ", "")

    def _compared_with(self, memory: Memory) -> str | None:
        if isinstance(memory, Judged):
            return memory.correction
        if memory is not self._item.memory:
            return self._item.memory.text
        return self._item.twins[0].text if self._item.twins else None

    def _text(self, text: str, other: str | None) -> list[str]:
        """Wrapped, with the words that `other` lacks set off."""
        wrapped = [part for line in printable(text).split("\n") for part in self._wrapped(line)]
        room = max(2, self._height // (3 + len(self._item.twins))) if self._height else len(wrapped)
        if len(wrapped) > room:
            self.is_cut, wrapped = True, [*wrapped[: room - 1], "…"]
        pieces = re.split(r"(\s+)", "\n".join(wrapped))
        words = pieces[::2][:_COMPARED_WORDS]
        matcher = SequenceMatcher(None, words, other.split()[:_COMPARED_WORDS] if other else words, False)
        for tag, start, end, _, _ in matcher.get_opcodes():
            for at in range(start, end) if tag != "equal" else ():
                pieces[2 * at] = self._styled(pieces[2 * at], "match")
        return [f"  {line}".rstrip() for line in "".join(pieces).split("\n")]

    def _wrapped(self, line: str) -> list[str]:
        if not self._app.columns:
            return textwrap.wrap(line, self._width - 2, break_on_hyphens=False) or [""]
        from mem_console import layout

        return layout.wrapped(line, self._width - 2)

    def _add_change(self, memory: Judged) -> None:
        if memory.particulars:
            self.lines += ["", self._styled(verdict_words(memory.particulars), "fault")]
        if memory.correction:
            self.lines += ["The correction:", *self._text(memory.correction, memory.text)]
        anchors = sorted(memory.stale, key=lambda each: each.verdict != CONTRADICTED)
        offers = [
            f"  {self._styled(key, 'match')} {printable(choice.says)}"
            for key, choice in by_key(self._item).items()
            if choice.value and self._height
        ]
        for done, anchor in enumerate(anchors):
            self.lines += [
                "",
                f"{self._styled(anchor.target, 'name')} is {anchor.status}",
                *self._history(anchor),
            ]
            room = self._height and (self._height - len(self.lines) - len(offers)) // (len(anchors) - done)
            self.lines += self._diff(memory, anchor, None if room is None else max(room, MIN_DIFF_LINES))
        self.lines += offers

    def _history(self, anchor: StaleAnchor) -> list[str]:
        commits = anchor.commits
        if self._height and len(commits) > _SHORT_COMMITS + 1:
            commits = commits[:_SHORT_COMMITS]
        lines = ["not committed yet"] if anchor.uncommitted else []
        lines += [f"{each.id[:10]}  {render.local_day(each.time)}  {each.subject}" for each in commits]
        if len(commits) < len(anchor.commits):
            self.is_cut = True
            lines.append(f"and {len(anchor.commits) - len(commits)} earlier commits")
        lines += [f"asked: {each.text}" for each in anchor.requests]
        return [self._styled(self._fitted("  " + line.replace("\n", " ")), "dim") for line in lines]

    def _diff(self, memory: Memory, anchor: StaleAnchor, room: int | None) -> list[str]:
        if not anchor.diff:
            return [printable(f"  {anchor.note}")]
        lines = anchor.diff.split("\n")[2:]
        if room and len(lines) > room:
            self.is_cut = True
            changed = [line for line in lines if line[:1] in "+-" and line[1:].strip()]
            if len(changed) < room or anchor.status == "missing":
                lines = changed[: room - 1]
            else:
                lines = telling_lines(memory.text, anchor, room - 1)
            lines.append(f"@@ {len(lines)} of {len(changed)} changed lines; d shows all")
        fitted = (self._fitted(line) for line in lines)
        return [
            self._styled(line, _DIFF_STYLES[line[0]]) if line[:1] in _DIFF_STYLES else line for line in fitted
        ]

    def _fitted(self, line: str) -> str:
        line = printable(line.expandtabs(4))
        if not self._height:
            return line
        from mem_console import layout

        self.is_cut |= layout.width(line) > self._width
        return layout.clipped(line, self._width)
