from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import click

from mem_console import render
from mem_console.app import App
from mem_console.keyboard import END, Keyboard
from mem_console.options import command, words
from mem_console.review import Card
from memlib.app.review.keys import by_key
from memlib.app.review.model import ReviewChoice, ReviewItem, Settled
from memlib.app.review.queue import ReviewQueue
from memlib.base.errors import ConflictError, MemError, StorageError
from memlib.base.text import printable
from memlib.hosts.callers import in_agent_shell
from memlib.memories.scopes import visible_scopes
from memlib.upkeep import checkups

NOTHING = "Nothing needs review."
_FRAME_LINES = 6  # the last outcome, the rule, the keys and the prompt
_MIN_WIDTH, _MIN_HEIGHT = 30, 12


@command()
@click.option(
    "--scope",
    multiple=True,
    shell_complete=words("user", "repo", "space:"),
    help="Only this scope. Repeatable.",
)
@click.option("--all-scopes", is_flag=True, help="Every repository and space.")
@click.option("-n", "--limit", type=click.IntRange(min=0), help="Print this many, and ask nothing.")
def review(app: App, limit: int | None, **filters: Any) -> None:
    """Settle stale, proposed, conflicting and duplicate memories.

    Each is shown beside its diff or its twin, and takes one key. Without a terminal, the queue is printed.
    """
    if not filters["scope"] and app.workspace.db.exists:
        with suppress(StorageError):  # where it cannot write, mem still reads
            checkups.note_review(app.workspace, visible_scopes(app.workspace))
    has_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    # Some agents run their commands in a terminal, where nobody would press a key.
    if has_terminal and app.format == "text" and limit is None and not in_agent_shell(app.workspace.env):
        _Walk(app, app.mem.review(hurried=True, **filters)).run()
        return
    app.note_scopes(filters)
    items = _flushed(islice(app.mem.review(**filters), limit))
    app.emit(items, lambda: _printed(app, items), verbatim=True)


def _flushed(items: Iterable[ReviewItem]) -> Iterator[ReviewItem]:
    """A reader has each item while the next is looked for."""
    for item in items:
        yield item
        sys.stdout.flush()


def _printed(app: App, items: Iterable[ReviewItem]) -> Iterator[str]:
    item = None
    for item in items:
        yield from Card(app, item, app.columns or _size().columns).lines
        yield ""
        for choice in item.choices:
            if choice.command:
                comment = render.styled(app, printable(f"# {choice.says}"), "dim")
                line = f"  {printable(choice.command)}  {comment}"
                yield line if "\n" in line else app.fitted(line)  # a break in its quoted text would be saved
        yield ""
    if not item:
        yield NOTHING


def _size() -> os.terminal_size:
    columns, lines = shutil.get_terminal_size((100, 24))
    return os.terminal_size((max(columns, _MIN_WIDTH), max(lines, _MIN_HEIGHT)))


class _Walk:
    def __init__(self, app: App, queue: ReviewQueue) -> None:
        self._app, self._queue, self._keyboard = app, queue, Keyboard()
        self._item: ReviewItem | None = None
        self._put_off: list[ReviewItem] = []  # those that an undo went back from
        self._done: list[Settled] = []

    def run(self) -> None:
        with self._keyboard, suppress(KeyboardInterrupt):
            self._show(self._next())
            while (self._item or self._done) and (key := self._key()) not in ("q", END):
                if not self._item and key in ("\n", " "):
                    break
                try:
                    self._obey(key)
                except MemError as error:
                    self._say(" ".join(str(error).splitlines()), "fault")
                    if isinstance(error, ConflictError):
                        self._show_again()
        skipped = sum(each.action == "skip" for each in self._done)
        left = bool(self._item) + len(self._put_off) + self._queue.waiting
        if self._item or self._done:
            more = "" if self._queue.is_complete else " or more"
            print(f"{len(self._done) - skipped} settled, {skipped} skipped, {left}{more} left.")

    def _next(self) -> ReviewItem | None:
        while self._put_off:
            if item := self._app.mem.review_item(self._put_off.pop().id):
                return item
        return next(self._queue, None)

    def _show(self, item: ReviewItem | None) -> None:
        self._item, (width, height) = item, _size()
        keys = {"u": "undo"} if self._done else {}
        if item:
            card = Card(self._app, item, width, height - _FRAME_LINES)
            print(render.styled(self._app, "─" * width, "dim"), *card.lines, "", sep="\n")
            choices = {key: choice.says for key, choice in by_key(item).items() if not choice.value}
            keys = choices | ({"d": "show all"} if card.is_cut else {}) | keys
        else:
            print("That was the last one." if self._done else NOTHING)
        if keys:
            self._print_keys(keys | {"q": "quit"}, width)

    def _print_keys(self, keys: dict[str, str], width: int) -> None:
        used = 0
        for key, says in keys.items():
            if used + len(says) + 4 > width:
                used = 0
                print()
            used += len(says) + 4
            print(render.styled(self._app, key, "match"), says, end="  ")
        print()

    def _show_again(self) -> None:
        if self._item and (now := self._app.mem.review_item(self._item.id)) != self._item:
            self._show(now or self._next())

    def _key(self) -> str:
        """The search goes on while the item is read."""
        shown = ""
        try:
            while True:
                if (prompt := self._prompt()) != shown:
                    print(f"\r\x1b[K{(shown := prompt)}", end="", flush=True)
                if self._keyboard.has_key() or not self._queue.look_further():
                    break
            print(f"\r\x1b[K{self._prompt()}", end="", flush=True)
            return self._keyboard.key()
        finally:
            print("\r\x1b[K", end="", flush=True)

    def _prompt(self) -> str:
        number = len(self._done) + 1
        total = number + len(self._put_off) + self._queue.waiting
        return f"{number} of {total}{'' if self._queue.is_complete else '+'} > " if self._item else "> "

    def _say(self, message: str, style: str = "ok") -> None:
        self._app.say(render.styled(self._app, printable(message), style))

    def _obey(self, key: str) -> None:
        if key == "u" and self._done:
            self._undo()
        elif key == "d" and self._item:
            with self._keyboard.released():
                click.echo_via_pager("\n".join(Card(self._app, self._item, _size().columns).lines))
        elif self._item and (choice := by_key(self._item).get(key.replace(" ", "s"))):
            self._take(self._item, choice)

    def _undo(self) -> None:
        last = self._done.pop()  # one that cannot be undone must not bar those before it
        item = self._app.mem.unsettle(last)
        self._say(f"Undone: {last.summary}")
        if self._item:
            self._put_off.append(self._item)
        self._show(item or self._next())

    def _take(self, item: ReviewItem, choice: ReviewChoice) -> None:
        value = choice.value
        if choice.action in ("edit", "anchor") and not value:
            with self._keyboard.released():
                value = self._edited(item) if choice.action == "edit" else self._typed_target()
            if not value:
                self._say("Nothing was changed.", "dim")
                return
        try:
            settled = self._app.mem.settle(item.id, choice.action, value)
        except MemError:
            if choice.action == "edit":
                self._say(f"Your text was not saved. Here it is:\n{value}", "warning")
            raise
        self._done.append(settled)
        self._say(settled.summary)
        # An edited proposal still waits for approval.
        again = self._app.mem.review_item(item.id) if choice.action == "edit" else None
        self._show(again or self._next())

    def _edited(self, item: ReviewItem) -> str | None:
        """None if the editor changed nothing."""
        text = "\n\n".join(
            each.text for each in (item.memory, *item.twins)[: 1 if item.kind == "proposed" else None]
        )
        try:
            edited = (click.edit(text + "\n", extension=".md", require_save=False) or "").strip()
        except click.ClickException as error:
            self._say(error.message, "fault")
            return None
        return edited if edited != text.strip() else None

    def _typed_target(self) -> str | None:
        try:
            return input("Anchor to (a symbol, PATH::NAME or a path): ").strip()
        except (EOFError, KeyboardInterrupt):
            print()
            return None
