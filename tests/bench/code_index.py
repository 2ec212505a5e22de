"""Indexing Django's `django/` folder, against only parsing its Python files on one core."""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys

from bench.common import peak_megabytes, print_table, run_once, throwaway_home, time_against_python
from support.home import CACHE

DJANGO = CACHE / "django-5.2.7"
SYMBOL = "django/utils/text.py::capfirst"
PARSE_ONLY = """
import pathlib
from tree_sitter_language_pack import get_parser
parser = get_parser("python")
for path in pathlib.Path("django").rglob("*.py"):
    parser.parse(path.read_bytes())
"""


def fetch_django():
    if not DJANGO.is_dir():
        options = ["--quiet", "--no-deps", "--no-compile", "--target", DJANGO]
        subprocess.run([sys.executable, "-m", "pip", "install", *options, "django==5.2.7"], check=True)
    return DJANGO / "django"


def timed(home, *command):
    """Seconds on the clock, and of processor time in all its processes."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return run_once(home, command), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def forget_indexes(home):
    for path in (home.data / "cache/code").glob("*"):
        path.unlink()


def one_round(home, second):
    yield "parsing only", timed(home, sys.executable, "-c", PARSE_ONLY)
    forget_indexes(home)
    yield "full index", timed(home, "mem", "index")
    edited = home.repo / "django/db/models/query.py"
    edited.with_suffix(".tmp").write_text(
        f"{edited.read_text()}\ndef added_{os.urandom(4).hex()}():\n    pass\n"
    )
    edited.with_suffix(".tmp").replace(edited)  # as editors save, which changes the folder too
    yield "update after one file", timed(home, "mem", "index")
    yield "second worktree", timed(home, "mem", "index", second)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--copies", type=int, default=10, help="how many copies make the large tree")
    options, django = parser.parse_args(), fetch_django()
    with throwaway_home("none") as home:
        shutil.copytree(django, home.repo / "django")
        home.git("add", "-A")
        home.git("commit", "-qm", "Django")
        home.git("worktree", "add", "-q", second := home.root / "second")
        runs = {}
        for _ in range(options.rounds):
            for name, seconds in one_round(home, second):
                runs.setdefault(name, []).append(seconds)
        if options.copies > 1:
            large = home.new_repo("large")
            for copy in range(options.copies):
                shutil.copytree(django, large / f"part{copy}/django")
            runs[f"full index of {options.copies} copies"] = [timed(home, "mem", "index", large)]
        medians = {name: [*map(statistics.median, zip(*each, strict=True))] for name, each in runs.items()}
        clock, processor = medians["parsing only"]
        print_table(
            ["Work", "Seconds", "Against parsing", "CPU seconds", "Against parsing"],
            [
                (name, f"{a:.2f}", f"{a / clock:.2f}×", f"{b:.2f}", f"{b / processor:.2f}×")
                for name, (a, b) in medians.items()
            ],
        )
        print(
            f"\nLargest process of a full index: {peak_megabytes(home, ['mem', 'index', '--rebuild']):.0f} MB"
        )
        cases = {
            f"`{name}`": (home, lambda run, name=name: (["mem", name, SYMBOL], ""))
            for name in ("impact", "symbol")
        }
        print_table(["Work", "ms", "Against Python", "MB"], time_against_python(cases))


if __name__ == "__main__":
    main()
