"""The figures of `score.py`, which judges the installed programs from outside, if it lies beside the checkout."""

import argparse
import json
import sys

from bench.code_search import SETS, fetch
from bench.common import SHARED, print_table, throwaway_home

SCORER, DATA = SHARED / "score.py", SHARED / "data"
RUNS = {
    "shell": ["shell", DATA / "shell-commands.jsonl"],
    "injection": ["injection", DATA / "injection"],
    "conversations": ["conversations", DATA / "conversations"],
} | {name: ["code", queries] for name, (queries, _) in SETS.items() if DATA in queries.parents}


def scores(name):
    source = [fetch(name, SETS[name][1])] if name in SETS else []
    with throwaway_home() as home:
        return json.loads(home.run(sys.executable, SCORER, *RUNS[name], *source).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(RUNS), default=list(RUNS))
    names = parser.parse_args().only
    if SCORER.exists():
        rows = ((name, measure, figure) for name in names for measure, figure in scores(name).items())
        print_table(["`score.py`, with MiniLM", "Measure", "Figure"], rows)
    else:
        print(f"\n`score.py` is left out, as it is not in {SHARED}.")


if __name__ == "__main__":
    main()
