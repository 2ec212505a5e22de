"""The entry point of `mem`."""

from __future__ import annotations

import gc
import os
import sys

from mem_cli import hook
from memlib.base.programs import prepare_process

TYPE_CHECKING = False  # `typing` is better loaded after a hook's fork
if TYPE_CHECKING:
    from mem_console.app import App


def main() -> None:
    prepare_process()
    gc.set_threshold(100_000)  # collecting during imports finds nothing
    status = run(sys.argv[1:])
    if hook.is_hook(sys.argv[1:]):
        os._exit(status)  # all is written and closed, and a host waits while the interpreter is taken down
    gc.freeze()  # there is nothing to gain from collecting at exit
    sys.exit(status)


def run(arguments: list[str]) -> int:
    if hook.is_hook(arguments):
        return hook.run(arguments)
    from mem_cli import shortcut
    from mem_console import boundary

    def work(app: App) -> int:
        if shortcut.run(app, arguments):
            return 0
        from mem_cli.root import root

        return boundary.dispatch(root, app, arguments)

    return boundary.run("mem", arguments, work)
