from __future__ import annotations

import click

from mem_console.app import App
from mem_console.options import command, read_text_argument
from memlib.base.text import count


@command()
@click.argument("string")
def redact(app: App, string: str) -> None:
    """Remove a leaked string from all that is stored, for good.

    Backups are cleaned too, and it is kept out of whatever is stored later.
    With - it is read from standard input, which keeps it out of the shell's history.
    """
    done = app.mem.redact(read_text_argument(app, string))
    where = f"{count(done.places, 'place')} and {count(len(done.backups), 'backup')}"
    app.emit(done, f"Removed it from {where}. The agents' own transcripts may still hold it.")
