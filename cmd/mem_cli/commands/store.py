from __future__ import annotations

import click

from mem_console import render
from mem_console.app import App
from mem_console.options import command, group
from memlib.app.admin import maintenance
from memlib.base.text import count
from memlib.store.backups import list_backups


@group("create")
def backup() -> None:
    """Back up the database, or list or restore backups."""


@backup.command()
@click.pass_obj
def create(app: App) -> None:
    """Make a checked copy now. mem also makes one on each day that it is written to."""
    made = maintenance.back_up(app.workspace)
    app.emit(made, f"Backed up to {made.path}")


@backup.command("list")
@click.pass_obj
def list_command(app: App) -> None:
    """List backups, newest first."""
    found = list_backups(app.workspace.db.path)
    app.emit(
        found,
        lambda: render.table(
            app, [(each.time, each.reason, render.size(each.size), each.path) for each in found]
        ),
    )


@backup.command()
@click.argument("file", required=False, type=click.Path(readable=False))
@click.pass_obj
def restore(app: App, file: str | None) -> None:
    """Go back to a backup; by default the newest. What it replaces is kept."""
    restored = maintenance.restore(app.workspace, file)
    kept = f"\nWhat it replaced is in {restored.previous}" if restored.previous else ""
    app.emit(restored, f"Restored {restored.path}{kept}")


@command()
def migrate(app: App) -> None:
    """Bring the database up to this release's format, after a backup."""
    done = maintenance.migrate(app.workspace)
    change = "is up to date" if done.previous == done.version else f"was migrated from format {done.previous}"
    app.emit(done, f"The database {change} (format {done.version})")


@command()
def reindex(app: App) -> None:
    """Rebuild the search index, the code indexes and the vectors."""
    done = maintenance.reindex(app.workspace)
    app.emit(
        done,
        f"Reindexed {count(done.memories, 'memory', 'memories')}, {count(done.turns, 'turn')} and the code of"
        f" {count(done.worktrees, 'worktree')}. Vectors follow in the background.",
    )
