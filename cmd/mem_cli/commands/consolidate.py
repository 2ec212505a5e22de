from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from mem_console import render
from mem_console.app import App
from mem_console.options import command
from memlib.base.errors import MemError
from memlib.base.text import count, one_line, printable
from memlib.llm.settings import has_provider

if TYPE_CHECKING:
    from memlib.upkeep.consolidation.run import Consolidated, Merge

SHOWN_CHARACTERS = 2_000


@command()
@click.option("--dry-run", is_flag=True, help="Show what would be merged; change and send nothing.")
@click.option("--scope", multiple=True, metavar="SCOPE", help="Only in this scope. Repeatable.")
@click.option("--all-scopes", is_flag=True, help="In every repository and space.")
@click.option("--undo", multiple=True, metavar="ID", help="Undo the merge that made this memory. Repeatable.")
def consolidate(
    app: App, dry_run: bool, scope: tuple[str, ...], all_scopes: bool, undo: tuple[str, ...]
) -> None:
    """Merge near-duplicate memories, after a backup.

    Texts that differ in a number or a negation are never merged, nor are memories of two scopes.
    """
    if undo:
        if dry_run or scope or all_scopes:
            raise click.UsageError("--undo goes with no other option.")
        undone = app.mem.undo_merge(*undo)
        app.emit(undone, lambda: _undone(app, undone))
        return
    done = app.mem.consolidate(scope=scope, all_scopes=all_scopes, dry_run=dry_run)
    error = MemError(done.errors[0], code="consolidate_failed") if done.errors else None
    app.emit(done, lambda: _report(app, done, dry_run), error=error)
    if error:
        if app.format != "json":
            app.report(error)
        raise click.exceptions.Exit(1)


def _undone(app: App, merges: list[Merge]) -> Iterator[str]:
    for merge in merges:
        yield f"Undid {merge.id}. These will stay apart:"
        yield from render.memory_list(app, merge.sources)


def _merge(app: App, merge: Merge) -> Iterator[str]:
    for sign, name, text in [
        *(("-", each.id, each.text) for each in merge.sources),
        ("+", merge.id or "(new)".ljust(len(merge.sources[0].id)), merge.text),
    ]:
        head = f"{sign} {render.styled(app, name, 'name')}"
        for line in filter(str.strip, text.splitlines()):
            yield f"{head}  {printable(one_line(line, SHOWN_CHARACTERS))}"
            head = sign.ljust(len(name) + 2)
    yield ""


def _report(app: App, done: Consolidated, dry_run: bool) -> Iterator[str]:
    made = [each for each in done.merges if each.state == "active"]
    proposed = [each for each in [*done.proposals, *done.merges] if each.state == "proposed"]
    for merge in made:
        yield from _merge(app, merge)
    summary = f"{sum(len(each.sources) for each in made)} memories into {len(made)}"
    if made and dry_run:
        by_model = " The language model may reword them, or keep some apart."
        yield f"Would merge {summary}." + by_model * has_provider(app.workspace.config)
    elif made:
        yield f"Merged {summary}" + (f", with {count(done.tokens, 'token')}" if done.tokens else "")
        yield f"Backup: {printable(done.backup or '')}"
        yield f"To undo{' one' * (len(made) > 1)}: mem consolidate --undo {made[0].id}"
    elif not (proposed or done.waiting or done.different):
        yield "There is nothing to merge."
    if done.different:
        yield f"The language model kept {count(done.different, 'group')} apart"
    if done.waiting:
        yield f"{count(done.waiting, 'group')} left for later"
    if proposed:
        yield "\nProposed:" if made else "Proposed:"
        for merge in proposed:
            yield from _merge(app, merge)
        yield f"To approve: mem confirm {' '.join(str(each.id) for each in proposed)}"
        yield "To turn one down: mem forget ID"
