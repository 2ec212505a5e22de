from __future__ import annotations

from collections.abc import Iterator

import click

from mem_console import render
from mem_console.app import App
from mem_console.options import command
from memlib.base.errors import MemError
from memlib.base.text import count, one_line, printable
from memlib.recall.evaluation import Evaluation


@command("eval")
@click.option("--gold", required=True, type=click.Path(readable=False), help="A TOML file of queries.")
@click.option("-k", type=click.IntRange(min=1), default=10, show_default=True, help="Hits to judge.")
@click.option("--check", is_flag=True, help="Exit with 1 unless every query passes.")
def eval_command(app: App, gold: str, k: int, check: bool) -> None:
    """Score `ask` on your own queries.

    \b
    The file has a table for each:
      [[query]]
      q = "where are retries limited"
      expect_path = ["src/retry.py"]

    Others are expect_symbol, expect_text, expect_id, and expect_nothing = true. `in` names the sources to ask.
    """
    scores = app.mem.evaluate(app.path(gold), k=k)
    failed = scores.queries - scores.passed
    error = (
        MemError(f"{count(failed, 'query', 'queries')} failed", code="check_failed")
        if check and failed
        else None
    )
    app.emit(scores, lambda: _lines(app, scores), error=error)
    if error:
        raise click.exceptions.Exit(1)


def _lines(app: App, scores: Evaluation) -> Iterator[str]:
    for each in scores.results:
        if not each.passed:
            fault = (
                f"missed {', '.join(each.missed)}" if each.missed else f"found {each.hits[0]}, not nothing"
            )
            yield printable(f"{one_line(each.query, 60)}: {fault}")
    shares = {
        f"recall@{scores.k}": scores.recall,
        f"precision@{scores.k}": scores.precision,
        "MRR": scores.mrr,
        "silence": scores.silence,
    }
    yield from render.details(
        app,
        {
            "passed": f"{scores.passed:,} of {scores.queries:,}",
            **{name: f"{share:.2f}" for name, share in shares.items() if share is not None},
            "latency": ", ".join(f"{name} {value:.0f} ms" for name, value in scores.latency_ms.items()),
        },
    )
