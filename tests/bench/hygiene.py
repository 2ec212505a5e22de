"""Hygiene: which labelled pairs it finds under each model, and what it costs over 10,000 memories."""

from collections import Counter
from pathlib import Path

import memlib
from bench.common import MODELS, OWN_SETS, load, print_table, throwaway_home, time_against_python
from bench.filler import filler_texts, give_vectors
from memlib.memories.table import FEED
from support.home import jsonl

MEMORIES = 10_000
PAIRS = load(Path(__file__).parent / "data/pairs.jsonl")
LIMITS = {"starts": 100, "megabytes": 500}


def accuracy(name, model):
    """Each pair, and each set of distinct memories, has a space to itself."""
    with throwaway_home(model) as home, memlib.open(cwd=home.repo) as mem:
        spaces = {f"pair{n}": [pair["first"], pair["second"]] for n, pair in enumerate(PAIRS)}
        spaces |= {
            set_: [m["text"] for m in load(path / "memories.jsonl")] for set_, path in OWN_SETS.items()
        }
        for space, texts in spaces.items():
            for text in texts:
                mem.add(text, scope=f"space:{space}")
        found = {space: [each.kind for each in mem.hygiene(scope=f"space:{space}")] for space in spaces}
    tally = Counter((pair["kind"], (found[f"pair{n}"] or ["none"])[0]) for n, pair in enumerate(PAIRS))
    totals = Counter(pair["kind"] for pair in PAIRS)
    return (
        name,
        *(f"{tally[kind, kind]}/{totals[kind]}" for kind in ("duplicate", "contradiction", "none")),
        tally["contradiction", "duplicate"],
        f"{sum(len(found[each]) for each in OWN_SETS)} in {sum(len(spaces[each]) for each in OWN_SETS)}",
    )


def fill(home, texts):
    """One memory in ten is anchored to one of 100 files, ten of which then change. Another one in ten is old."""
    files = [home.repo / f"module{n}.py" for n in range(100)]
    for n, file in enumerate(files):
        file.write_text(f"def work():\n    return {n}\n")
    extras = {0: lambda n: {"about": [files[n // 10 % 100].name]}, 1: lambda n: {"created": "2020-01-01"}}
    records = ({"text": text} | extras.get(n % 10, lambda n: {})(n) for n, text in enumerate(texts))
    home.mem("import", "-", stdin=jsonl(records))
    give_vectors(home, FEED)
    home.mem("embed")
    for file in files[:10]:
        file.write_text("def work():\n    raise NotImplementedError\n")


def cost():
    with throwaway_home() as varied:
        fill(varied, filler_texts(MEMORIES))
        with throwaway_home() as alike:
            fill(alike, (f"The nightly export for tenant {n} goes to cold storage" for n in range(MEMORIES)))
            command = ["mem", "hygiene"]
            cases = {
                "`hygiene`, 10,000 memories": (varied, lambda run: (command, "")),
                "the same with no model": (varied, lambda run: (["env", "MEM_MODEL=none", *command], "")),
                "10,000 that differ only in a number": (alike, lambda run: (command, "")),
            }
            return list(time_against_python(cases))


def main():
    heads = [
        "Model",
        "Duplicates",
        "Contradictions",
        "Neither",
        "Contradictions as duplicates",
        "False alarms",
    ]
    print_table(heads, (accuracy(name, model) for name, model in (MODELS | {"none": "none"}).items()))
    rows = cost()
    print_table(["Work", "ms", "Against Python", "MB"], rows)
    for name, _, starts, megabytes in rows:
        assert float(starts[:-1]) <= LIMITS["starts"], name
        assert float(megabytes) <= LIMITS["megabytes"], name


if __name__ == "__main__":
    main()
