from __future__ import annotations

import click

from mem_console import render
from mem_console.app import App
from mem_console.options import command, group
from memlib.app.admin import models
from memlib.base.text import count


def _emit_status(app: App, status: models.ModelStatus) -> None:
    waiting = f"{count(status.pending, 'text')}, found by words meanwhile" if status.pending else None
    app.emit(
        status,
        lambda: render.details(
            app, {"model": models.describe(status), "file": status.path, "to embed": waiting}
        ),
    )


@group("show")
def model() -> None:
    """Show or choose the embedding model."""


@model.command()
@click.pass_obj
def show(app: App) -> None:
    """Show the model in use."""
    _emit_status(app, models.model_status(app.workspace))


@model.command()
@click.argument("choice", metavar="MODEL", type=click.Path(readable=False))
@click.option("--name", default="", help="With a URL: the model's name at that endpoint.")
@click.option(
    "--key-variable", default="", metavar="VARIABLE", help="With a URL: the variable that holds its key."
)
@click.pass_obj
def use(app: App, choice: str, name: str, key_variable: str) -> None:
    """Switch to a GGUF file, a BERT model's hub name or folder, an endpoint's URL, `default` or `none`.

    All text is embedded again in the background. An endpoint must be OpenAI-compatible, and is sent that text:

    \b
      mem model use http://localhost:11434/v1 --name nomic-embed-text
    """
    _emit_status(app, models.use_model(app.workspace, choice, name=name, key_variable=key_variable))


@command()
def prefetch(app: App) -> None:
    """Download the model now, or mend a damaged copy."""
    _emit_status(app, models.prefetch(app.workspace))


@command()
def embed(app: App) -> None:
    """Finish all background work now, and retry what failed."""
    worked = app.mem.embed()
    app.emit(worked, f"Embedded {count(worked.embedded, 'text')}; {worked.pending:,} left")


@command(hidden=True)
def worker(app: App) -> None:
    """Do the jobs that are due, at low priority. mem starts this by itself."""
    from memlib.app.worker import work_in_background

    work_in_background(app.workspace)
