from __future__ import annotations

import click

from mem_cli.indexing import index_and_report
from mem_console.app import App
from mem_console.options import command
from memlib.app.code import graph_text, queries
from memlib.code.graph import DIRECTIONS, EDGE_KINDS

_guesses_option = click.option("--guesses", is_flag=True, help="Include edges that only a name suggests.")


@command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(readable=False))
@click.option("--rebuild", is_flag=True, help="Start from nothing.")
def index(app: App, folder: str | None, rebuild: bool) -> None:
    """Build or update the code index of this checkout, or of DIR.

    A folder in a git checkout stands for the whole checkout; the setting index.include narrows it.
    """
    index_and_report(app, folder, rebuild=rebuild)


@command()
@click.argument("name")
@_guesses_option
def symbol(app: App, name: str, guesses: bool) -> None:
    """Show a definition, its callers and callees, and the memories about it.

    NAME is a file, or any unambiguous end of path::Class.method.
    """
    found = queries.describe_symbol(app.workspace, name, guesses=guesses)
    app.emit(found, lambda: "\n".join(graph_text.symbol_lines(app.workspace, found)))


@command()
@click.argument("name")
@click.option(
    "--direction",
    type=click.Choice(DIRECTIONS),
    default="up",
    help="up (the default) to its users; down to what it uses.",
)
@click.option(
    "--depth", type=click.IntRange(1), default=3, show_default=True, help="How many edges to follow."
)
@click.option("--mermaid", is_flag=True, help="Print a Mermaid flowchart.")
@_guesses_option
def impact(app: App, name: str, direction: str, depth: int, mermaid: bool, guesses: bool) -> None:
    """Show what a change to a symbol or file could break.

    It also lists the files that commits usually change together with it.
    """
    found = queries.trace_impact(app.workspace, name, direction=direction, depth=depth, guesses=guesses)
    lines = graph_text.mermaid_lines if mermaid else graph_text.impact_lines
    data = found.to_dict() | {"mermaid": "\n".join(lines(found))} if mermaid else found
    app.emit(data, lambda: "\n".join(lines(found)), verbatim=mermaid)


@command()
@click.option(
    "--kind", "kinds", type=click.Choice(EDGE_KINDS), multiple=True, help="Only this kind. Repeatable."
)
@_guesses_option
def edges(app: App, kinds: tuple[str, ...], guesses: bool) -> None:
    """List the code graph's edges."""
    found = queries.list_edges(app.workspace, kinds, guesses=guesses)
    app.emit(found, lambda: graph_text.edge_lines(found))
    if not found and app.format == "text":
        app.note("No edges of that kind here." if kinds else "No edges here. `mem index` says what was read.")
