"""`mem import --from`, and its report."""

from __future__ import annotations

from collections.abc import Iterator

import click

from mem_console.app import App
from memlib.base.errors import MemError
from memlib.base.text import printable
from memlib.exchange.importers.model import MovedIn

_SHOWN_ITEMS = 5


def move_in(app: App, system: str, path: str | None, scope: str | None, dry_run: bool) -> None:
    moved = app.mem.import_from(system, path, scope=scope, dry_run=dry_run)
    failed = any(left.failed for left in moved.left_behind)
    error = MemError("not everything could be imported", code="partial") if failed else None
    app.emit(moved, lambda: map(printable, _report(moved)), error=error)
    if error:
        raise click.exceptions.Exit(1)


def _report(moved: MovedIn) -> Iterator[str]:
    yield from (f"Read {store}" for store in moved.stores)
    yield from (f"  {theirs} -> {ours}" for theirs, ours in moved.scopes.items())
    for name in ("memories", "facts", "conversations"):
        tally = getattr(moved, name)
        counts = {"new": tally.added, "updated": tally.updated, "already there": tally.existing}
        parts = [f"{number:,} {what}" for what, number in counts.items() if number]
        if parts or name == "memories":
            yield f"{name.capitalize()}: {', '.join(parts) or 'none'}"
    for left in moved.left_behind:
        yield f"\n{'Failed' if left.failed else 'Left behind'}: {left.reason}"
        yield from (f"  {item}" for item in left.items[:_SHOWN_ITEMS])
        if len(left.items) > _SHOWN_ITEMS:
            yield f"  and {len(left.items) - _SHOWN_ITEMS:,} more, which --json lists"
    if moved.dry_run:
        yield "\nThis was a dry run: nothing was saved."
