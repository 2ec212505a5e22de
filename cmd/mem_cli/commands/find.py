from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import tee
from typing import IO, Any

import click

from mem_cli import hits
from mem_console.app import App
from mem_console.options import Function, command, filter_options, read_text_argument
from memlib.base.errors import InvalidInputError
from memlib.memories.content import MAX_TEXT_BYTES
from memlib.recall.sources import SOURCE_NAMES


def _search_options(function: Function) -> Function:
    sources = click.Choice(SOURCE_NAMES, case_sensitive=False)
    function = filter_options(function)
    function = click.option("-n", "--limit", type=click.IntRange(min=0), help="At most this many hits.")(
        function
    )
    return click.option(
        "--in", "sources", multiple=True, type=sources, help="Where to look. Default: everywhere."
    )(function)


@command()
@click.argument("query", nargs=-1)
@_search_options
@click.option("--deep", is_flag=True, help="Take longer: follow links, and rerank with a second model.")
@click.option("--explain", is_flag=True, help="Show what each signal added to a score.")
@click.option("--batch", is_flag=True, help="Read a query a line; print JSON with its hits, a line each.")
def ask(app: App, query: tuple[str, ...], explain: bool, batch: bool, **options: Any) -> None:
    """Search memories, conversations and code, by meaning and by words."""
    if batch and query not in ((), ("-",)):
        raise click.UsageError("--batch reads its queries from standard input.")
    if batch:
        _answer_each(app, explain, **options)
    elif query:
        hits.find(app, "ask", read_text_argument(app, " ".join(query)), explain=explain, **options)
    else:
        raise click.UsageError("Missing argument 'QUERY'.")


@command()
@click.argument("query", nargs=-1, required=True)
@_search_options
@click.option("--regex", is_flag=True, help="The query is a regular expression.")
def search(app: App, query: tuple[str, ...], **options: Any) -> None:
    """Find by words, substring or typo, without a model."""
    hits.find(app, "search", read_text_argument(app, " ".join(query)), **options)


def _queries(lines: IO[str]) -> Iterator[str]:
    while line := lines.readline(MAX_TEXT_BYTES + 1):
        if len(line) > MAX_TEXT_BYTES:
            raise InvalidInputError(f"a query is over {MAX_TEXT_BYTES:,} characters", code="too_large")
        yield line.strip()


def _answer_each(app: App, explain: bool, **options: Any) -> None:
    from memlib.base.files import open_text

    app.note_scopes(options)
    with open_text(app.stdin, "standard input") as lines:
        queries, echoed = tee(_queries(lines))
        # A blank line gets an empty answer too, so that answers and lines pair up.
        answers = (
            {"query": next(echoed), "hits": [hits.as_record(hit, explain) for hit in found]}
            for found in app.mem.ask_each(queries, **options)
        )
        if app.format == "json":
            app.emit(list(answers), "")
        for answer in answers:
            app.print_json(answer)
            sys.stdout.flush()
