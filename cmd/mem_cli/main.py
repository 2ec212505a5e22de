"""The entry point."""

from __future__ import annotations

import sys

from memlib.base.programs import prepare_process


def main() -> None:
    prepare_process()
    from mem_cli.root import run

    sys.exit(run(sys.argv[1:]))
