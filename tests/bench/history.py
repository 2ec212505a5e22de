"""Indexing commits, against `git log -p` over them, and the hooks that then quote them.

The history is invented, unless a clone is named: python -m bench.history [CLONE]
"""

import random
import shutil
import subprocess
import sys

from bench.common import cache_of, peak_megabytes, print_table, run_once, throwaway_home, time_against_python
from bench.filler import NOTES, fill_with_memories
from bench.speed import assert_no_faults, hook

COMMITS = 5_000
FILES, FUNCTIONS, LINES = 300, 12, 15
INDEX = [
    sys.executable,
    "-c",
    "import os; from memlib.history.run import update_now; from memlib.store.workspace import Workspace;"
    "update_now(Workspace(env=os.environ))",
]


def invent(home, commits):
    """Each commit rewrites some lines in a few files. One in three gives a reason."""
    draw = random.Random(0)
    files = [
        [
            f"    total += rate(order, {line})" if line % LINES else f"def step_{n}_{line}(order):"
            for line in range(FUNCTIONS * LINES)
        ]
        for n in range(FILES)
    ]
    with home.start("git", "fast-import", "--quiet", stdout=None, stderr=None) as importer:
        for number in range(commits):
            message = f"Change {number}"
            if number % 3 == 0:
                message += f"\n\nThis is needed because {draw.choice(NOTES)}"
            importer.stdin.write(
                f"commit refs/heads/main\ncommitter dev <dev@example.com> {1_500_000_000 + number * 600} +0000\n"
                f"data {len(message.encode())}\n{message}\n"
            )
            for n in draw.sample(range(FILES), draw.randint(1, 4)):
                start = draw.randrange(FUNCTIONS) * LINES
                for line in range(start + 1, start + draw.randint(2, LINES)):
                    files[n][line] = f"    total += rate(order, {draw.randrange(10**6)})"
                text = "\n".join(files[n]) + "\n"
                importer.stdin.write(f"M 100644 inline part{n % 20}/m{n}.py\ndata {len(text)}\n{text}\n")
    home.git("reset", "-q", "--hard")


def measure(home):
    def afresh():
        shutil.rmtree(cache_of(home) / "history", ignore_errors=True)
        return INDEX

    floor, seconds = (
        min(run_once(home, make()) for _ in range(2)) for make in (lambda: ["git", "log", "-p"], afresh)
    )
    peak = peak_megabytes(home, afresh())
    updates = []
    for number in range(5):
        (home.repo / "new.py").write_text(f"LIMIT = {number}\n")
        home.git("add", "new.py")
        home.git("commit", "-qm", "Fix the limit, because it was too low")
        updates.append(run_once(home, INDEX) / run_once(home, [sys.executable, "-c", "pass"]))
    count = int(home.git("rev-list", "--count", "HEAD")) - len(updates)
    return (
        f"{count:,}",
        f"{seconds:.1f}",
        f"{seconds / floor:.1f}×",
        f"{peak:.0f}",
        f"{sorted(updates)[2]:.1f}×",
    )


def hooks(home):
    fill_with_memories(home, 10_000)
    home.mem("index")
    read = {"tool_name": lambda run: "Read", "tool_input": lambda run: {"file_path": "part7/m7.py"}}
    cases = {
        "prompt hook, naming a symbol": hook(
            home, "UserPromptSubmit", prompt=lambda run: f"fix step_{run}_15"
        ),
        "after-tool hook, a first reading": hook(home, "PostToolUse", **read),
    }
    print_table(["With 10,000 memories", "ms", "Against Python", "MB"], time_against_python(cases))
    assert "step_" in home.mem("log", "-n", "200").stdout
    assert_no_faults(home)


def main():
    heads = ["Commits", "Seconds", "Against `git log -p`", "MB", "One more, against Python"]
    if sys.argv[1:]:
        with throwaway_home("none") as home:
            shutil.rmtree(home.repo)
            subprocess.run(["git", "clone", "-q", sys.argv[1], home.repo], check=True)
            print_table(heads, [measure(home)])
        return
    with throwaway_home() as usual, throwaway_home("none") as large:
        invent(usual, COMMITS)
        invent(large, 10 * COMMITS)
        print_table(heads, [measure(usual), measure(large)])
    with throwaway_home() as home:
        invent(home, COMMITS)
        run_once(home, INDEX)
        hooks(home)


if __name__ == "__main__":
    main()
