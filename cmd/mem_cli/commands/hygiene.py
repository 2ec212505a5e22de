from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import click

from mem_console import render
from mem_console.app import App
from mem_console.options import Group, id_argument, words
from memlib.base.text import printable
from memlib.upkeep.hygiene import Concern, by_kind
from memlib.upkeep.pairs.verdicts import VERDICTS

SHOWN = 10  # of each kind


@click.group(cls=Group, invoke_without_command=True)
@click.option(
    "--scope",
    multiple=True,
    shell_complete=words("user", "repo", "space:"),
    help="Only this scope. Repeatable.",
)
@click.option("--all-scopes", is_flag=True, help="Every repository and space.")
@click.option("--all", "everything", is_flag=True, help=f"Show more than {SHOWN} of each kind.")
@click.pass_context
def hygiene(ctx: click.Context, /, everything: bool, **filters: Any) -> None:
    """Find duplicate, conflicting and outdated memories.

    It changes none of them: each comes with the commands that mend it.
    """
    if ctx.invoked_subcommand:
        return
    app: App = ctx.obj
    concerns = app.mem.hygiene(**filters)
    app.note_scopes(filters)
    app.emit(concerns, lambda: _report(app, concerns, None if everything else SHOWN))


def _report(app: App, concerns: list[Concern], limit: int | None) -> Iterator[str]:
    if not concerns:
        yield "Nothing needs mending."
    for number, (heading, group) in enumerate(by_kind(concerns).items()):
        if number:
            yield ""
        yield render.styled(app, heading, "warning")
        for concern in group[:limit]:
            yield ""
            for memory_id, text in zip(concern.ids, concern.texts, strict=True):
                yield f"  {render.styled(app, memory_id, 'name')}  {printable(text)}"
            yield f"  ({printable(concern.detail)})"
            width = max(len(remedy.command) for remedy in concern.remedies)
            for remedy in concern.remedies:
                yield f"    {printable(remedy.command):{width}}  {render.styled(app, '# ' + remedy.when, 'dim')}"
        if limit and len(group) > limit:
            yield f"\n  And {len(group) - limit:,} more: mem hygiene --all"
        if group[0].kind == "duplicate" and len(group) > 1:
            yield "\n  To merge them in one go: mem consolidate (--dry-run shows how)"


@hygiene.command()
@id_argument()
@id_argument("other", "OTHER")
@click.argument("verdict", type=click.Choice(VERDICTS, case_sensitive=False))
@click.pass_obj
def verdict(app: App, memory_id: str, other: str, verdict: str) -> None:
    """Keep a pair out of the report until either side changes.

    Both memories stay in use, and are not merged. `open` takes a verdict back.
    """
    given = app.mem.hygiene_verdict(memory_id, other, verdict)
    pair = f"{given.first} and {given.second}"
    if given.verdict == "open":
        reply = f"{pair} have no verdict now"
    else:
        reply = f"{pair} both stay in use, and will not be reported until one changes"
    if given.verdict in ("duplicate", "contradiction"):
        reply += f". To keep only {given.first}: mem link {given.first} {given.second} --kind supersedes"
    app.emit(given, reply)
