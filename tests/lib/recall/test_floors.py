"""Floors on injection and ranking, from the project's own labelled sets.

The weights were fitted with these sets, so the figures only show that nothing broke. Each floor lies a few points
under what is measured: raise it when the figure rises.
"""

import statistics

from support.history import Past
from support.home import PROJECT, read_jsonl

SETS = PROJECT / "tests/bench/data"


def percent(outcomes):
    return 100 * statistics.mean(outcomes)


def stock(mem, name):
    """Saves a set's memories, and gives its prompts with the memories' ids in place of their keys."""
    memories, cases = (
        read_jsonl((SETS / name / file).read_text(encoding="utf-8"))
        for file in ("memories.jsonl", "prompts.jsonl")
    )
    mem.import_jsonl(SETS / name / "memories.jsonl")
    saved = {memory.text: memory.id for memory in mem.list(limit=len(memories))}
    ids = {memory["key"]: saved[memory["text"]] for memory in memories}
    return [
        (case["prompt"], {ids[key] for key in case["relevant"]}, {ids[key] for key in case["acceptable"]})
        for case in cases
    ], set(ids.values())


def injection_figures(home, cases, ids):
    found, useful, silent = [], [], []
    for number, (prompt, needed, harmless) in enumerate(cases):
        told = Past(home).agent(f"s{number}").prompt(prompt)
        given = {each for each in ids if each in told}
        found += [each in given for each in needed]
        useful += [each in needed | harmless for each in given]
        if not needed:
            silent.append(given <= harmless)
    return {"recall": percent(found), "precision": percent(useful), "silence": percent(silent)}


def mean_reciprocal_rank(mem, cases):
    wanted = {prompt: needed for prompt, needed, _ in cases if needed}
    answers = mem.ask_each(list(wanted), sources="memories", limit=10)
    return percent(
        max((1 / rank for rank, hit in enumerate(hits, 1) if hit.id in needed), default=0)
        for needed, hits in zip(wanted.values(), answers, strict=True)
    )


def below(floors, figures):
    return {name: round(figures[name], 1) for name, floor in floors.items() if figures[name] < floor}


def test_the_floors_with_a_model(home, minilm, mem):
    cases, ids = stock(mem, "research")
    mem.embed()
    figures = injection_figures(home, cases, ids) | {"ranking": mean_reciprocal_rank(mem, cases)}
    assert not below({"recall": 50, "precision": 75, "silence": 91, "ranking": 82}, figures)


def test_the_floors_by_words_alone(home, mem):
    cases, ids = stock(mem, "fitness")
    figures = injection_figures(home, cases, ids) | {"ranking": mean_reciprocal_rank(mem, cases)}
    assert not below({"recall": 47, "precision": 87, "silence": 94, "ranking": 55}, figures)
