"""Throwaway homes, labelled sets, timing and tables."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from memlib.base import paths
from support.home import E5, MINILM, PROJECT, Home, read_jsonl

MODELS = {"MiniLM": MINILM, "e5": E5}
SHARED = Path(os.environ.get("MEM_BENCH_SHARED", PROJECT.parent / "shared"))
OWN_SETS = {
    path.parent.name: path.parent for path in sorted(Path(__file__).parent.glob("data/*/memories.jsonl"))
}
RUNS = 15


def labelled_sets():
    """mem's own sets, and the evaluation set too if it lies beside the checkout."""
    outside = SHARED / "data/injection"
    return ({"shop": outside} if outside.is_dir() else {}) | OWN_SETS


def load(path):
    return read_jsonl(path.read_text(encoding="utf-8"))


@contextmanager
def throwaway_home(model=MINILM):
    """Yields a home that this process is in as well."""
    with tempfile.TemporaryDirectory() as folder:
        home = Home(folder, model)
        # Most users set no MEM_HOME, and finding their folders takes time.
        del home.env["MEM_HOME"]
        home.env |= {
            "XDG_DATA_HOME": folder,
            "XDG_CONFIG_HOME": folder,
            "XDG_CACHE_HOME": str(home.data / "cache"),
        }
        if model != "none":
            home.prefetch(model)
        with mock.patch.dict(os.environ, home.env, clear=True):
            yield home


def cache_of(home):
    """Asked of mem: a benchmark that cleared the wrong folder would time a warm run as a cold one."""
    return Path(paths.locate(home.env).cache)


def run_once(home, command, stdin=""):
    """The seconds that one whole process takes."""
    (home.root / "stdin").write_text(stdin)
    with open(home.root / "stdin") as file:
        start = time.perf_counter()
        status = home.start(*command, stdin=file, stdout=subprocess.DEVNULL, stderr=None).wait()
        seconds = time.perf_counter() - start
    assert status == 0, command
    return seconds


def peak_megabytes(home, command, stdin=""):
    """Measured from a small parent, because a child inherits its parent's peak."""
    probe = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(home.run(sys.executable, "-c", probe, *command, stdin=stdin).stdout)
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def time_against_python(cases):
    """For each case, a table row. A case is a home, and a function from a run's number to a command and its input.

    The cases and a bare start take turns, so that all of them meet the same noise.
    """
    home = next(iter(cases.values()))[0]
    cases = {"bare Python start": (home, lambda run: ([sys.executable, "-c", "pass"], ""))} | cases
    seconds = {name: [] for name in cases}
    for run in range(RUNS):
        for name, (home, make) in cases.items():
            seconds[name].append(run_once(home, *make(run)))
    floor = statistics.median(seconds["bare Python start"])
    for name, (home, make) in cases.items():
        median = statistics.median(seconds[name])
        yield (
            name,
            f"{median * 1000:.0f}",
            f"{median / floor:.1f}×",
            f"{peak_megabytes(home, *make(RUNS)):.0f}",
        )


def print_table(heads, rows):
    print("\n| " + " | ".join(heads) + " |\n|---|" + "--:|" * (len(heads) - 1))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
