"""The entry point of `mem-watch`."""

from __future__ import annotations

import sys

from mem_console import boundary
from mem_watch.root import root
from memlib.base.programs import prepare_process


def main() -> None:
    prepare_process()
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    return boundary.run("mem-watch", arguments, lambda app: boundary.dispatch(root, app, arguments))
