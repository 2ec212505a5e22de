from __future__ import annotations

from typing import TYPE_CHECKING

import click

from mem_console.app import App
from mem_console.options import command, read_text_argument
from memlib.base.text import count

if TYPE_CHECKING:
    from memlib import Scanned

_LISTED = 50
_OUTSIDE = "The agents' own transcripts may still hold"


@command()
@click.argument("string", required=False)
@click.option("--scan", is_flag=True, help="List what today's rules would have kept out of the store.")
@click.option("--remove", is_flag=True, help="With --scan: remove all of that, for good.")
def redact(app: App, string: str | None, scan: bool, remove: bool) -> None:
    """Remove a leaked string from all that is stored, for good.

    Backups are cleaned too, and so are the server and its other clients when they sync. It is kept out of
    whatever is stored later. With - it is read from standard input, which keeps it out of the shell's history.
    """
    if scan == (string is not None):
        raise click.UsageError("give either a STRING or --scan")
    if remove and not scan:
        raise click.UsageError("--remove goes with --scan")
    if string is None:
        scanned = app.mem.redact_scan(remove=remove)
        app.emit(scanned, _report(scanned))
        return
    done = app.mem.redact(read_text_argument(app, string))
    where = f"{count(done.places, 'place')} and {count(len(done.backups), 'backup')}"
    app.emit(done, f"Removed it from {where}. {_OUTSIDE} it.")


def _report(scanned: Scanned) -> str:
    if not (scanned.findings or scanned.backups or scanned.indexes):
        return "Found no secrets."
    lines = [
        f"{each.table} {each.id or '-'} ({', '.join(each.columns)}): {', '.join(each.kinds)}"
        for each in scanned.findings[:_LISTED]
    ]
    if len(scanned.findings) > _LISTED:
        lines.append(f"and {len(scanned.findings) - _LISTED:,} more, which --json lists")
    where = f"{count(len(scanned.findings), 'record')} and {count(len(scanned.backups), 'backup')}"
    if scanned.indexes:
        where += f", and the code index of {count(len(scanned.indexes), 'worktree')}"
    if scanned.removed:
        lines.append(f"Removed secrets from {where}. Revoke them. {_OUTSIDE} them.")
    else:
        lines.append(f"Found secrets in {where}. `mem redact --scan --remove` removes them for good.")
    return "\n".join(lines)
