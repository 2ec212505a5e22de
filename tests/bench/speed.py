"""Time and peak memory of whole processes, against a bare Python start."""

from bench.common import print_table, throwaway_home, time_against_python
from bench.filler import PROMPTS, fill_with_memories


def query(command):
    return lambda run: (["mem", command, PROMPTS[run * 7]], "")


def main():
    with throwaway_home() as usual:
        fill_with_memories(usual, 10_000)
        with throwaway_home() as large:
            fill_with_memories(large, 100_000)
            cases = {
                "`search`, 10,000 memories": (usual, query("search")),
                "`ask`, 10,000 memories": (usual, query("ask")),
                "`search`, 100,000 memories": (large, query("search")),
                "`ask`, 100,000 memories": (large, query("ask")),
            }
            print_table(["Work", "ms", "Against Python", "MB"], time_against_python(cases))


if __name__ == "__main__":
    main()
