"""Indexing Django's `django/` folder, or any other, against only parsing its files in one language on one core."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from bench.common import cache_of, print_table, throwaway_home, time_against_python
from memlib.code import languages
from support.home import CACHE

DJANGO = CACHE / "django-5.2.7"
EDITED = "django/db/models/query.py"
QUESTIONS = {
    "`impact` at depth 3": ["impact", "django/utils/text.py::capfirst"],
    "`impact` of a much used class": ["impact", "django/core/exceptions.py::ImproperlyConfigured"],
    "`symbol`": ["symbol", "django/utils/text.py::capfirst"],
}
PARSE_ONLY = """
import pathlib, sys
from tree_sitter_language_pack import get_parser
folder, grammar, *endings = sys.argv[1:]
parser = get_parser(grammar)
for ending in endings:
    for path in pathlib.Path(folder).rglob("*" + ending):
        parser.parse(path.read_bytes())
"""
# What a hook pays to judge an anchor in a file that it has not seen, the grammar and the query included.
FIRST_FILE = """
import sys, time
from memlib.code.parse.parser import parse_file
data, start = open(sys.argv[1], "rb").read(), time.process_time()
parse_file(sys.argv[1], data, only_definitions=True)
print(1000 * (time.process_time() - start))
"""
# From a small parent, because a child inherits its parent's peak.
PROBE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print([seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)])
"""


def fetch_django():
    if not DJANGO.is_dir():
        options = ["--quiet", "--no-deps", "--no-compile", "--target", DJANGO]
        subprocess.run([sys.executable, "-m", "pip", "install", *options, "django==5.2.7"], check=True)
    return DJANGO / "django"


def timed(home, *command):
    """Seconds on the clock, seconds of processor time in all its processes, and the largest one's megabytes."""
    return json.loads(home.run(sys.executable, "-c", PROBE, *command).stdout)


def forget_indexes(home):
    for path in (cache_of(home) / "code").glob("*"):
        path.unlink()


def save(path, text):
    """As editors do, which changes its folder too."""
    path.with_suffix(".tmp").write_text(text)
    path.with_suffix(".tmp").replace(path)


def edit(root):
    """One of Django's largest files. Returns the new name."""
    edited, added = root / EDITED, f"added_{os.urandom(4).hex()}"
    save(edited, f"{edited.read_text()}\ndef {added}():\n    pass\n")
    return added


def one_round(home, second):
    yield "parsing only", timed(home, sys.executable, "-c", PARSE_ONLY, "django", "python", ".py")
    forget_indexes(home)
    yield "full index", timed(home, "mem", "index")
    edit(home.repo)
    yield "update after one file", timed(home, "mem", "index")
    yield "second worktree", timed(home, "mem", "index", second)


def tenfold(home, django):
    large = home.new_repo("large")
    for copy in range(10):
        shutil.copytree(django, large / f"part{copy}/django")
    yield "full index, ten copies", timed(home, "mem", "index", large)
    edit(large / "part0")
    yield "update after one file, ten copies", timed(home, "mem", "index", large)


def print_ratios(runs):
    medians = {name: [*map(statistics.median, zip(*each, strict=True))] for name, each in runs.items()}
    clock, processor, _ = medians["parsing only"]
    print_table(
        ["Work", "Seconds", "Against parsing", "CPU seconds", "Against parsing", "MB, largest process"],
        [
            (name, f"{a:.2f}", f"{a / clock:.2f}×", f"{b:.2f}", f"{b / processor:.2f}×", f"{peak:.0f}")
            for name, (a, b, peak) in medians.items()
        ],
    )


def other_folder(folder, language, rounds, copies):
    with throwaway_home("none") as home:
        for copy in range(copies):
            shutil.copytree(folder, home.repo / f"part{copy}", ignore=shutil.ignore_patterns(".git"))
        home.git("add", "-A")
        files = [path for path in (home.repo / "part0").rglob("*") if path.suffix in language.extensions]
        files.sort(key=lambda path: path.stat().st_size)
        endings = sorted({path.suffix for path in files})
        parse = [sys.executable, "-c", PARSE_ONLY, ".", language.grammar or language.name, *endings]
        runs = {"parsing only": [], "full index": [], "update after its largest file": []}
        for _ in range(rounds):
            runs["parsing only"].append(timed(home, *parse))
            forget_indexes(home)
            runs["full index"].append(timed(home, "mem", "index"))
            save(files[-1], files[-1].read_text() + "\n")
            runs["update after its largest file"].append(timed(home, "mem", "index"))
        print(f"{copies} × {len(files):,} files, {sum(path.stat().st_size for path in files) / 1e6:.1f} MB")
        print_ratios(runs)
        sample = {"median": files[len(files) // 2], "largest": files[-1]}
        print_table(
            ["A hook's first file", "kB", "CPU ms"],
            [
                (name, f"{path.stat().st_size / 1e3:.0f}", f"{first_file(home, path, rounds):.0f}")
                for name, path in sample.items()
            ],
        )


def first_file(home, path, rounds):
    return statistics.median(
        float(home.run(sys.executable, "-c", FIRST_FILE, path).stdout) for _ in range(rounds)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--tenfold", action="store_true", help="also index ten copies, which takes minutes")
    parser.add_argument("--django", type=Path, help="a `django/` folder to use instead of installing one")
    parser.add_argument("--folder", type=Path, help="another project, in --language")
    parser.add_argument("--language", choices=sorted(languages.by_name()), default="python")
    parser.add_argument(
        "--copies", type=int, default=1, help="of --folder, if it is so small that start-up counts"
    )
    options = parser.parse_args()
    if options.folder:
        other_folder(options.folder, languages.by_name()[options.language], options.rounds, options.copies)
        return
    django = options.django or fetch_django()
    with throwaway_home("none") as home:
        shutil.copytree(django, home.repo / "django")
        home.git("add", "-A")
        home.git("commit", "-qm", "Django")
        home.git("worktree", "add", "-q", second := home.root / "second")
        runs = {}
        for _ in range(options.rounds):
            for name, cost in one_round(home, second):
                runs.setdefault(name, []).append(cost)
        if options.tenfold:
            runs |= {name: [cost] for name, cost in tenfold(home, django)}
        print_ratios(runs)
        cases = {
            name: (home, lambda run, words=words: (["mem", *words], "")) for name, words in QUESTIONS.items()
        }
        print_table(["Work", "ms", "Against Python", "MB"], time_against_python(cases))


if __name__ == "__main__":
    main()
