"""The command line of `mem-watch`, and the boundary at which errors become messages."""

from __future__ import annotations

import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

import click

import memlib
from memlib.base.errors import explain
from memlib.base.programs import prepare_process
from memlib.base.text import printable

_HELP = {"help_option_names": ["-h", "--help"]}


def _note(message: str) -> None:
    print(printable(f"mem-watch: {message}"), file=sys.stderr)


@contextmanager
def _until_stopped() -> Iterator[None]:
    """watchfiles turns whatever a signal's handler raises into KeyboardInterrupt, so the status is kept here."""
    status = 130

    def terminate(*_: object) -> None:
        nonlocal status
        status = 0
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, terminate)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job inherits it ignored
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(status)


@click.group(context_settings=_HELP)
@click.version_option(memlib.__version__, message="mem-watch %(version)s")
def root() -> None:
    """Stay resident, and act when something changes."""


@root.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(readable=False))
@click.option("--jsonl", "--json", "as_json", is_flag=True, help="Print one JSON record for each update.")
@click.option("--cwd", metavar="DIR", help="Act as if in this folder.")
@click.option("--db", metavar="FILE", help="Use this database.")
def index(folder: str | None, as_json: bool, cwd: str | None, db: str | None) -> None:
    """Keep the code index of this checkout, or of DIR, up to date until stopped."""
    from memlib.app.code_text import indexed_lines
    from memlib.app.index_watching import keep_indexed
    from memlib.store.workspace import Workspace

    with (
        _until_stopped(),
        closing(Workspace(cwd, db, on_warning=lambda message: _note(f"warning: {message}"))) as workspace,
    ):
        for number, done in enumerate(keep_indexed(workspace, folder)):
            lines = indexed_lines(done)[: 1 if number else None]
            print(json.dumps(done.to_dict()) if as_json else "\n".join(lines), flush=True)


def main() -> None:
    prepare_process()
    try:
        root.main(prog_name="mem-watch")
    except Exception as error:
        if os.environ.get("MEM_DEBUG"):
            raise
        _note(str(explain(error)))
        sys.exit(1)
