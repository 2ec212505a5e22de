"""The one boundary at which errors become messages and exit statuses."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from mem_console.app import App
from memlib.base.errors import MemError, UnknownChoiceError, explain

if TYPE_CHECKING:
    import click


def run(program: str, arguments: list[str], work: Callable[[App], int]) -> int:
    app = App(arguments, program)
    try:
        try:
            status = work(app)
        except BrokenPipeError:
            raise
        except Exception as error:
            if os.environ.get("MEM_DEBUG"):
                raise
            failure = _as_usage(error, arguments) or explain(error)
            app.report(failure)
            status = 2 if failure.code == "usage" else 1
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return 0
    except KeyboardInterrupt:
        return 130
    finally:
        app.close()
    return status


def _as_usage(error: Exception, arguments: list[str]) -> MemError | None:
    """The library checks choices. A wrong one is wrong usage if it was typed, and not read from a file."""
    typed = " ".join(arguments).lower().replace("=", " ").replace(",", " ").replace("-", "_").split()
    if isinstance(error, UnknownChoiceError) and error.word.replace("-", "_") in typed:
        return MemError(error.message, error.hint, code="usage")
    return None


def dispatch(root: click.Command, app: App, arguments: list[str]) -> int:
    import click

    if f"_{app.program.replace('-', '_').upper()}_COMPLETE" in os.environ:
        root.main(arguments, app.program, obj=app)
    try:
        with root.make_context(app.program, arguments, obj=app) as ctx:
            root.invoke(ctx)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.UsageError as error:
        hint = f"See `{error.ctx.command_path if error.ctx else app.program} --help`."
        if isinstance(error, click.NoSuchOption):
            hint += " Text that starts with a dash goes after `--`."
        app.report(MemError(error.format_message(), hint, code="usage"))
        return 2
    except click.Abort:
        raise KeyboardInterrupt from None
    except click.ClickException as error:
        raise MemError(error.format_message()) from error
    return 0
