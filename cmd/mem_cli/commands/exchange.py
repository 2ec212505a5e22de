from __future__ import annotations

import io
import sys
from collections.abc import Iterator

import click

from mem_console.app import App
from mem_console.options import command
from memlib.base.errors import MemError
from memlib.base.text import count, one_line, printable
from memlib.exchange.importers.model import MovedIn
from memlib.exchange.importers.systems import SYSTEMS


@command("import")
@click.argument("file", type=click.Path(allow_dash=True, readable=False), required=False)
@click.option(
    "--from",
    "system",
    type=click.Choice(tuple(SYSTEMS), case_sensitive=False),
    help="Read this tool's store instead: at FILE, or else in its usual place. It is never changed.",
)
@click.option("--dry-run", is_flag=True, help="With --from: report, and save nothing.")
@click.option("--scope", help="Put every memory here, whatever its line says.")
def import_command(app: App, file: str | None, system: str | None, dry_run: bool, scope: str | None) -> None:
    """Import JSON Lines: an export, or memories, each of which needs only `text`.

    If any line is bad, nothing is imported. With - the lines are read from standard input.
    """
    if system:
        move_in(app, system, file, scope, dry_run)
        return
    if dry_run or not file:
        raise click.UsageError("--dry-run needs --from" if dry_run else "name a FILE, or a tool with --from")
    imported = app.mem.import_jsonl(app.stdin if file == "-" else app.path(file), scope=scope)
    rest = {
        "already there": imported.existing,
        "updated": imported.updated,
        "purged": imported.purged,
        f"other record{'s' * (imported.others != 1)} merged": imported.others,
        "skipped (purged, or about what is not here)": imported.skipped,
    }
    notes = "".join(f"; {number:,} {label}" for label, number in rest.items() if number)
    app.emit(imported, f"Imported {count(imported.added, 'memory', 'memories')}{notes}")


@command("export")
@click.option("--scope", multiple=True, help="Only this scope; repeatable.")
@click.option("--all-scopes", is_flag=True, help="Every repository and space.")
@click.option("--sessions", is_flag=True, help="Conversations too.")
def export_command(app: App, scope: tuple[str, ...], all_scopes: bool, sessions: bool) -> None:
    """Print memories with their history, facts, handoffs and priorities as JSON Lines.

    It covers what recall covers here. `mem import` merges the lines into any store.
    """
    if app.format == "text":
        app.format = "jsonl"
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
    app.note_scopes({"scope": scope, "all_scopes": all_scopes})
    app.emit(app.mem.export(scope=scope, all_scopes=all_scopes, sessions=sessions), "")


@command("resolve")
@click.argument("id")
@click.argument("revision", required=False)
def resolve_command(app: App, id: str, revision: str | None) -> None:
    """Choose between concurrent edits of a memory, which `mem hygiene` lists.

    Without REVISION it stays as it is. The other edits stay in its history.
    """
    memory = app.mem.resolve(id, revision)
    app.emit(memory, f"Resolved {memory.id}: {one_line(memory.text, 100)}")


_SHOWN_ITEMS = 5


def move_in(app: App, system: str, path: str | None, scope: str | None, dry_run: bool) -> None:
    moved = app.mem.import_from(system, path, scope=scope, dry_run=dry_run)
    failed = any(left.failed for left in moved.left_behind)
    error = MemError("not everything could be imported", code="partial") if failed else None
    app.emit(moved, lambda: map(printable, _report(moved)), error=error)
    if error:
        raise click.exceptions.Exit(1)


def _listed(heading: str, items: list[str]) -> Iterator[str]:
    yield f"\n{heading}"
    yield from (f"  {item}" for item in items[:_SHOWN_ITEMS])
    if len(items) > _SHOWN_ITEMS:
        yield f"  and {len(items) - _SHOWN_ITEMS:,} more, which --json lists"


def _report(moved: MovedIn) -> Iterator[str]:
    yield from (f"Read {store}" for store in moved.stores)
    yield from (f"  {theirs} -> {ours}" for theirs, ours in moved.scopes.items())
    for name in ("memories", "facts", "conversations"):
        tally = getattr(moved, name)
        counts = {"new": tally.added, "updated": tally.updated, "already there": tally.existing}
        parts = [f"{number:,} {what}" for what, number in counts.items() if number]
        if parts or name == "memories":
            yield f"{name.capitalize()}: {', '.join(parts) or 'none'}"
    if changes := [f"{each.item}: {each.before} -> {each.after}" for each in moved.state_changes]:
        yield from _listed("Changed state:", changes)
    for left in moved.left_behind:
        yield from _listed(f"{'Failed' if left.failed else 'Left behind'}: {left.reason}", left.items)
    if moved.dry_run:
        yield "\nThis was a dry run: nothing was saved."
