"""How soon `mem review` shows its first item in a terminal, with 10,000 anchored memories."""

import statistics
import sys
import time

from bench.common import RUNS, print_table, throwaway_home
from bench.filler import filler_texts
from support.home import jsonl
from support.review import Terminal

FILES, FUNCTIONS = 500, 20
LIMIT = 25
# How many files change, counted from the last that is looked at, and whether that contradicts their memories.
CASES = {
    "20 stale, none contradicted": (1, False),
    "1,000 stale, none contradicted": (50, False),
    "1,000 stale, contradicted": (50, True),
}


def write_code(home, changed=0, contradicting=False):
    for file in range(FILES):
        is_changed = file >= FILES - changed
        limit, call = (7_000 if is_changed and contradicting else 5_000), ("retry" if is_changed else "send")
        body = "def work_{0}(job):\n    if job.size > {1}:\n        return {2}(job, 'part {0}')\n    return None\n"
        functions = (body.format(f"{file}_{n}", limit, call) for n in range(FUNCTIONS))
        (home.repo / f"module{file:03}.py").write_text("\n\n".join(functions))
    home.git("add", "-A")
    home.git("commit", "-qm", "Change")


def fill(home):
    write_code(home)
    records = (
        {
            "text": f"{text} The size limit is 5000.",
            "about": [f"module{n % FILES:03}.py::work_{n % FILES}_{n // FILES}"],
        }
        for n, text in enumerate(filler_texts(FILES * FUNCTIONS))
    )
    home.mem("import", "-", stdin=jsonl(records))


def first_item(home):
    start = time.perf_counter()
    with Terminal(home, "mem", "review") as terminal:
        assert "stale" in terminal.until("q quit")
        return time.perf_counter() - start


def bare_start(home):
    """In a terminal as well, since Linux shares out processor time by session."""
    start = time.perf_counter()
    with Terminal(home, sys.executable, "-c", "pass") as terminal:
        terminal.process.wait()
        return time.perf_counter() - start


def first_line(home):
    start = time.perf_counter()
    with home.start("mem", "review", "--jsonl", start_new_session=True) as process:
        assert "stale" in process.stdout.readline()
        seconds = time.perf_counter() - start
        process.kill()
    return seconds


def rows(home):
    start = home.git("rev-parse", "HEAD")
    for name, case in CASES.items():
        home.git("reset", "-q", "--hard", start)
        write_code(home, *case)
        runs = [(first_item(home), bare_start(home)) for _ in range(RUNS)]
        shown, floor = map(statistics.median, zip(*runs, strict=True))
        printed = first_line(home)
        yield name, *(f"{seconds / floor:.1f}×" for seconds in (shown, runs[0][0], printed))


def main():
    with throwaway_home("none") as home:
        fill(home)
        found = list(rows(home))
    print_table(
        ["10,000 anchored memories", "First item", "Just after the change", "First of `--jsonl`"], found
    )
    for name, shown, *_ in found:
        assert float(shown[:-1]) <= LIMIT, name


if __name__ == "__main__":
    main()
