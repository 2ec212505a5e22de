"""`mem prime` on Django, against `mem index`. Each run starts in an empty home."""

import argparse
import shutil
import statistics
from pathlib import Path

from bench.code_index import fetch_django, timed
from bench.common import print_table, throwaway_home

TARGET = 2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", type=Path, help="a whole source tree, in place of the django/ package")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    runs = {"index": [], "prime": []}
    with throwaway_home("none") as home:
        target = home.repo if options.source else home.repo / "django"
        shutil.copytree(options.source or fetch_django(), target, dirs_exist_ok=True)
        for _ in range(options.rounds):
            for name, results in runs.items():
                shutil.rmtree(home.data, ignore_errors=True)
                results.append(timed(home, "mem", name))
        assert home.json("prime")["index"]["files"]
    medians = {name: [*map(statistics.median, zip(*each, strict=True))] for name, each in runs.items()}
    clock, processor, _ = medians["index"]
    print_table(
        ["Command", "Seconds", f"Against index (at most {TARGET}×)", "CPU seconds", "Against index"],
        [
            (f"`mem {name}`", f"{a:.2f}", f"{a / clock:.2f}×", f"{b:.2f}", f"{b / processor:.2f}×")
            for name, (a, b, _) in medians.items()
        ],
    )


if __name__ == "__main__":
    main()
