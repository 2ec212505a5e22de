"""The entry point, and the one boundary at which errors become messages and exit statuses."""

from __future__ import annotations

import gc
import os
import sys
from typing import TYPE_CHECKING

from mem_cli import hook
from memlib.base.errors import explain
from memlib.base.programs import prepare_process

if TYPE_CHECKING:
    from mem_cli.app import App


def main() -> None:
    prepare_process()
    gc.set_threshold(100_000)  # collecting during imports finds nothing
    status = run(sys.argv[1:])
    gc.freeze()  # nor is there anything to gain from it at exit
    sys.exit(status)


def run(arguments: list[str]) -> int:
    if hook.is_hook(arguments):
        return hook.run(arguments)
    from mem_cli import shortcut
    from mem_cli.app import App

    app = App(arguments)
    try:
        try:
            status = 0 if shortcut.run(app, arguments) else _dispatch(app, arguments)
        except BrokenPipeError:
            raise
        except Exception as error:
            if os.environ.get("MEM_DEBUG"):
                raise
            app.report(explain(error))
            status = 1
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return 0
    except KeyboardInterrupt:
        return 130
    finally:
        app.close()
    return status


def _dispatch(app: App, arguments: list[str]) -> int:
    from mem_cli.root import dispatch

    return dispatch(app, arguments)
