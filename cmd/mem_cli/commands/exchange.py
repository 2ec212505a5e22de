from __future__ import annotations

import click

from mem_console.app import App
from mem_console.parsing import command
from memlib.base.text import count


@command("import")
@click.argument("file", type=click.Path(allow_dash=True, readable=False))
@click.option("--scope", help="Put every memory here, whatever its line says.")
def import_command(app: App, file: str, scope: str | None) -> None:
    """Import memories from JSON Lines; a line needs only `text`.

    If any line is bad, nothing is imported. With - the lines are read from standard input.
    """
    imported = app.mem.import_jsonl(app.stdin if file == "-" else app.path(file), scope=scope)
    already = f"; {imported.existing:,} already there" if imported.existing else ""
    app.emit(imported, f"Imported {count(imported.added, 'memory', 'memories')}{already}")
