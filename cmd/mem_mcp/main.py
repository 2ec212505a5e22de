"""Serve mem's tools over MCP on standard input and output."""

from __future__ import annotations

import gc
import os
import sys

import click

import memlib
from mem_mcp import lifetime
from memlib.base.errors import MemError
from memlib.base.programs import prepare_process


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--tools", "groups", metavar="GROUP,…", default="", help="Offer only these groups of tools.")
@click.option("--cwd", metavar="DIR", help="Act as if started in this folder.")
@click.option("--db", metavar="FILE", help="Use this database.")
@click.version_option(memlib.__version__, message="mem-mcp %(version)s")
def main(groups: str, cwd: str | None, db: str | None) -> None:
    """Serve mem's tools, prompts and resources to an agent over MCP, on standard input and output."""
    prepare_process()
    gc.set_threshold(100_000)  # collecting while the SDK is imported finds nothing, and delays the start
    lifetime.exit_with_parent()
    from memlib.app.hooks.warm import WarmHooks
    from memlib.app.setup.warmth import expects_hooks
    from memlib.app.tools.registry import Toolbox
    from memlib.app.tools.texts import Texts

    try:
        toolbox = Toolbox([group for group in groups.split(",") if group.strip()], cwd, db, os.environ)
    except MemError as error:
        raise click.UsageError(str(error)) from None
    reader, writer = lifetime.claim_standard_streams()
    from mem_mcp.sdk import serve

    # A hook gives up the GIL at each query, and by default would wait 5 ms to get it back from a busy tool.
    sys.setswitchinterval(0.0002)
    hooks = WarmHooks(os.environ, db, cwd)
    if expects_hooks(cwd, os.environ):
        hooks.warm_up()
    # The prompts call for the memory tools, and the resources show what those would.
    serve(toolbox, Texts(cwd, db, os.environ) if "recall" in toolbox.tools else None, hooks, reader, writer)
    lifetime.exit_now()
