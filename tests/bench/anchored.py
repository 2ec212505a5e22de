"""The hooks with 10,000 anchored memories, while their code is as it was and after all of it has changed."""

from bench.common import print_table, throwaway_home, time_against_python
from bench.filler import NOTES, give_vectors
from bench.speed import assert_no_faults, hook, prompt_hook, tool_hook
from memlib.memories.table import FEED
from support.home import jsonl

FILES, FUNCTIONS = 500, 20


def write_code(home, limit):
    for file in range(FILES):
        functions = (
            f"def step_{file}_{n}(rows):\n    limit = {limit + n}\n    return rows[:limit]\n\n\n"
            for n in range(FUNCTIONS)
        )
        (home.repo / f"part{file}.py").write_text("".join(functions))
    home.git("add", "-A")
    home.git("commit", "-qm", f"Start limits at {limit}")
    home.mem("index")


def measure(home, state):
    cases = {
        f"prompt hook, {state}": prompt_hook(home),
        f"start hook, {state}": hook(home, "SessionStart"),
        f"after-tool hook, {state}": tool_hook(home, "Read", {"file_path": "part7.py"}),
    }
    return list(time_against_python(cases))


def main():
    with throwaway_home() as home:
        write_code(home, 100)
        records = (
            {
                "text": f"{NOTES[(file * FUNCTIONS + n) % len(NOTES)]} Part {file} has a limit of {100 + n}.",
                "about": [f"part{file}.py::step_{file}_{n}"],
            }
            for file in range(FILES)
            for n in range(FUNCTIONS)
        )
        home.mem("import", "-", stdin=jsonl(records))
        give_vectors(home, FEED)
        home.mem("embed")
        rows = measure(home, "none stale")
        write_code(home, 200)
        assert "contradicted" in home.mem("list", "--limit", "1").stdout
        print_table(["Work", "ms", "Against Python", "MB"], [*rows, *measure(home, "all contradicted")])
        assert_no_faults(home)


if __name__ == "__main__":
    main()
