from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import tee
from typing import Any

import click

from mem_cli import render
from mem_cli.app import App
from mem_cli.parsing import Function, command, filter_options, note_scopes, read_text_argument
from memlib.base.record import Json
from memlib.memories.model import Memory
from memlib.memories.scopes import scope_labels
from memlib.recall.finding import SOURCE_NAMES
from memlib.recall.hits import Hit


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
@click.option("--explain", is_flag=True, help="Show what each signal added to a score.")
@click.option("--batch", is_flag=True, help="Read a query a line; print JSON with its hits, a line each.")
def ask(
    app: App,
    query: tuple[str, ...],
    explain: bool,
    batch: bool,
    sources: Any,
    limit: int | None,
    **filters: Any,
) -> None:
    """Find by meaning and by words."""
    if batch and query not in ((), ("-",)):
        raise click.UsageError("--batch reads its queries from standard input.")
    if not batch and not query:
        raise click.UsageError("Missing argument 'QUERY'.")
    note_scopes(app, filters)
    if batch:
        _answer_each(app, explain, sources=sources, limit=limit, **filters)
    else:
        text = read_text_argument(app, " ".join(query))
        _present(app, app.mem.ask(text, sources=sources, limit=limit, **filters), text, explain)


@command()
@click.argument("query", nargs=-1, required=True)
@_search_options
@click.option("--regex", is_flag=True, help="The query is a regular expression.")
def search(
    app: App, query: tuple[str, ...], regex: bool, sources: Any, limit: int | None, **filters: Any
) -> None:
    """Find by words, substring or typo, without a model."""
    note_scopes(app, filters)
    text = read_text_argument(app, " ".join(query))
    hits = app.mem.search(text, regex=regex, sources=sources, limit=limit, **filters)
    _present(app, hits, text, explain=False)


def _answer_each(app: App, explain: bool, **options: Any) -> None:
    from memlib.base.files import open_text

    with open_text(app.stdin, "standard input") as lines:
        queries, echoed = tee(line.strip() for line in lines)
        # A blank line gets an empty answer too, so that answers and lines pair up.
        answers = (
            {"query": next(echoed), "hits": [_record(hit, explain) for hit in hits]}
            for hits in app.mem.ask_each(queries, **options)
        )
        if app.format == "json":
            app.emit(list(answers), "")
        for answer in answers:
            app.print_json(answer)
            sys.stdout.flush()


def _record(hit: Hit, explain: bool) -> Json:
    return {name: value for name, value in hit.to_dict().items() if explain or name != "explain"}


def _present(app: App, hits: list[Hit], query: str, explain: bool) -> None:
    app.emit([_record(hit, explain) for hit in hits], lambda: _lines(app, hits, query, explain))
    if not hits and app.format == "text":
        app.note("Nothing found.")


def _lines(app: App, hits: list[Hit], query: str, explain: bool) -> Iterator[str]:
    labels = scope_labels(app.workspace)
    heads, texts = [], []
    for hit in hits:
        assert isinstance(hit, Memory)
        heads.append((hit.id, hit.kind, labels[hit.scope]))
        texts.append((render.marks(hit) + hit.text, hit.matched or [query]))
    for hit, line in zip(hits, render.entries(app, heads, texts, render.HIT_LINES), strict=True):
        yield line
        if explain:
            parts = " + ".join(f"{name} {part:.2f}" for name, part in hit.explain.items())
            yield render.styled(app, f"{'':{len(hit.id)}}  {hit.score:.2f} = {parts}", dim=True)
