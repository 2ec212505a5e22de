"""Prints the tables of every benchmark, or of those that are named. One that fails does not stop the rest."""

import subprocess
import sys
from pathlib import Path

QUALITY = [
    "scores",
    "ranking",
    "injection",
    "cues",
    "learning",
    "conversations",
    "code_search",
    "call_edges",
    "staleness",
    "redaction",
]
COST = [
    "gate",
    "speed",
    "warm",
    "anchored",
    "archive",
    "code_index",
    "history",
    "pitfalls",
    "prime",
    "poller",
    "hygiene",
    "review",
    "mirror",
    "branches",
    "exchange",
    "ui",
]
BENCHMARKS = [*QUALITY, *COST, "embedding", "peers"]
OPTIONS = {"conversations": ["--deep", "5"]}


def succeeds(name):
    print(f"\n## bench.{name}", flush=True)
    command = [sys.executable, "-m", f"bench.{name}", *OPTIONS.get(name, [])]
    return subprocess.run(command, cwd=Path(__file__).parents[1], check=False).returncode == 0


def main():
    names = sys.argv[1:] or BENCHMARKS
    if unknown := [name for name in names if name not in BENCHMARKS]:
        sys.exit(f"There is no benchmark {unknown[0]}. Choose from: {' '.join(BENCHMARKS)}")
    if failed := [name for name in names if not succeeds(name)]:
        sys.exit(f"\nThese benchmarks failed: {' '.join(failed)}")


if __name__ == "__main__":
    main()
