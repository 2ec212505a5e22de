"""The commands that stay until they are stopped."""

from __future__ import annotations

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from mem_console.app import App
from mem_console.options import command
from memlib.base.text import printable

if TYPE_CHECKING:
    from memlib.mail.inbox import Message

FOLLOW_SECONDS = 0.5


@contextmanager
def _until_stopped() -> Iterator[None]:
    """watchfiles turns whatever a signal's handler raises into KeyboardInterrupt, so the status is kept here."""
    status = 130

    def terminate(*_: object) -> None:
        nonlocal status
        status = 0
        raise KeyboardInterrupt

    # A shell's background job inherits SIGINT ignored.
    handlers = {signal.SIGTERM: terminate, signal.SIGINT: signal.default_int_handler}
    before = {number: signal.signal(number, handler) for number, handler in handlers.items()}  # type: ignore[arg-type]
    try:
        yield
    except KeyboardInterrupt:
        raise click.exceptions.Exit(status) from None
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _stream(app: App, record: object, text: str) -> None:
    """A stream has no end to close one envelope at, so with `--json` each record has its own."""
    app.emit(record, lambda: text)
    sys.stdout.flush()


def _line(event: Message) -> str:
    return printable(f"{event.time}  {event.from_}  {event.text}")


def _emit_events(app: App, found: list[Message], otherwise: str) -> None:
    app.emit(found, lambda: map(_line, found))
    if not found and app.format == "text":
        app.note(otherwise)


@command()
@click.option("--follow", "-f", is_flag=True, help="Stay, and print events as they come.")
@click.option("--after", type=click.IntRange(0), default=0, metavar="POSITION", help="Only later events.")
def events(app: App, follow: bool, after: int) -> None:
    """Show what your watches have reported."""
    if not follow:
        _emit_events(app, app.mem.watch_events(after=after), "No events.")
        return
    with _until_stopped():
        while True:
            for event in app.mem.watch_events(after=after):
                _stream(app, event, _line(event))
                after = event.position
            time.sleep(FOLLOW_SECONDS)


@command()
@click.option("--once", is_flag=True, help="Poll every watch now, print your new events, and exit.")
def run(app: App, once: bool) -> None:
    """Poll until no watch is left. Adding a watch starts this by itself."""
    from memlib.mail.watches import poller

    with _until_stopped():
        if once:
            _emit_events(app, app.mem.watch_poll(), "No new events.")
        else:
            polled = poller.run(app.workspace)
            app.emit({"polled": polled}, "No watch is active." if polled else "A poller is running already.")


@command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(readable=False))
def index(app: App, folder: str | None) -> None:
    """Keep the code index of this checkout, or of DIR, up to date until stopped."""
    from memlib.app.code.graph_text import indexed_lines
    from memlib.code.index.watcher import keep_indexed

    with _until_stopped():
        for number, done in enumerate(keep_indexed(app.workspace, folder)):
            _stream(app, done, "\n".join(indexed_lines(done)[: 1 if number else None]))
