from __future__ import annotations

from typing import Any

import click

from mem_console.app import App
from mem_console.options import group
from mem_console.render import table
from memlib.base.errors import MemError
from memlib.base.text import count, one_line
from memlib.exchange.domain.model import SOURCES, DomainSynced

_OUTCOMES = ("created", "updated", "unchanged", "restored", "retired", "skipped", "redacted")


@group(default="list")
def domain() -> None:
    """Keep business rules from files, Notion or Asana."""


@domain.command("list")
@click.pass_obj
def list_command(app: App) -> None:
    """List the synced rules, and where each came from."""
    rules = app.mem.domain_rules()
    rows = [(rule.id, rule.state, one_line(rule.text.partition("\n")[0], 50), rule.uri) for rule in rules]
    app.emit(rules, lambda: table(app, rows) if rows else "No rules yet. `mem domain sync` brings them in.")


@domain.command()
@click.argument("place", required=False)
@click.option(
    "--source", type=click.Choice(SOURCES, case_sensitive=False), default="file", help="Default: file."
)
@click.option(
    "--from",
    "--path",
    "--project-id",
    "location",
    metavar="PLACE",
    help="The same as the argument.",
)
@click.option("--context", help="The business area of rules that name none.")
@click.option("--scope", help="Where to keep them. Default: the active space, else this repository.")
@click.option("--full", is_flag=True, help="Read Notion's pages again, even if they seem unchanged.")
@click.pass_obj
def sync(app: App, /, place: str | None, location: str | None, source: str, **options: Any) -> None:
    """Save new and changed rules as `domain` memories, and retire deleted ones.

    PLACE is a folder or file, or the link or id of a Notion database or Asana project.
    Notion and Asana need a token in NOTION_TOKEN or ASANA_TOKEN.
    """
    named = [each for each in (place, location) if each is not None]
    if len(named) != 1:
        raise click.UsageError("Name one folder, file, database or project: `mem domain sync docs/rules`.")
    synced = app.mem.domain_sync(source, named[0], **options)
    for problem in synced.problems:
        app.workspace.warn(problem.message)
    if synced.skipped and not options["context"]:
        app.note("Items with no Context field are skipped. Fill it in, or pass --context to take them all.")
    error = MemError("not every rule could be synced", code="partial") if synced.problems else None
    app.emit(synced, _summary(synced), error=error)
    if error:
        raise click.exceptions.Exit(1)


def _summary(synced: DomainSynced) -> str:
    parts = [f"{number:,} {name}" for name in _OUTCOMES if (number := getattr(synced, name))]
    if synced.problems:
        parts.append(count(len(synced.problems), "problem"))
    caveat = "" if synced.complete else ". Nothing was retired, since the source was not read to its end"
    return f"{synced.origin}: {', '.join(parts) or 'no rules found'}{caveat}"
