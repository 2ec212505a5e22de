"""How high `ask` ranks the memories that a prompt needs, or that a phrase quotes, with each signal left out in turn."""

import random
import statistics
from collections import defaultdict

import memlib
from bench.common import MODELS, labelled_sets, load, print_table, throwaway_home
from memlib.recall import memory_search
from support.home import jsonl

DEPTH = 50
QUOTED_WORDS = 3
KINDS = ("prompts", "quotations")


def standardised_sum(hits):
    """The fusion that suits conversations: BM25 + 0.7 x cosine, each standardised over the candidates."""
    scores = dict.fromkeys((hit.id for hit in hits), 0.0)
    for signal, weight in (("words", 1.0), ("meaning", 0.7)):
        values = [hit.explain.get(signal, 0.0) for hit in hits]
        for hit, value in zip(hits, values, strict=True):
            scores[hit.id] += weight * (value - statistics.mean(values)) / (statistics.pstdev(values) or 1)
    return scores


def without(signal):
    return lambda hits: {hit.id: hit.score - hit.explain.get(signal, 0.0) for hit in hits}


VARIANTS = {"all signals": without(None)} | {
    f"without {name}": without(name) for name in memory_search.WEIGHTS
}
VARIANTS["standardised sum"] = standardised_sum


def quotations(memories):
    """A few words in a row from each memory, as someone might half remember it."""
    draw = random.Random(0)
    for memory in memories:
        words = memory["text"].split()
        start = draw.randrange(len(words) - QUOTED_WORDS + 1)
        phrase = " ".join(words[start : start + QUOTED_WORDS])
        yield {"prompt": phrase, "relevant": [each["key"] for each in memories if phrase in each["text"]]}


def reciprocal_ranks(folder, model):
    memories = load(folder / "memories.jsonl")
    cases = [("prompts", case) for case in load(folder / "prompts.jsonl") if case["relevant"]]
    cases += [("quotations", case) for case in quotations(memories)]
    key_of = {memory["text"]: memory["key"] for memory in memories}
    with throwaway_home(model) as home, memlib.open(cwd=home.repo) as mem:
        home.mem("import", "-", stdin=jsonl(each | {"cues": []} for each in memories))
        mem.embed()
        answers = list(mem.ask_each([case["prompt"] for _, case in cases], limit=DEPTH))
    for name, variant in VARIANTS.items():
        for (kind, case), hits in zip(cases, answers, strict=True):
            scores = variant(hits)
            keys = [key_of[hit.text] for hit in sorted(hits, key=lambda hit, scores=scores: -scores[hit.id])]
            ranks = [keys.index(key) + 1 for key in case["relevant"] if key in keys]
            yield name, kind, 1 / min(ranks) if ranks else 0


def main():
    ranks = defaultdict(list)
    for label, model in MODELS.items():
        for folder in labelled_sets().values():
            for variant, kind, rank in reciprocal_ranks(folder, model):
                ranks[variant, f"{label}, {kind}"].append(rank)
    columns = [f"{label}, {kind}" for kind in KINDS for label in MODELS]
    rows = [
        [variant, *(f"{100 * statistics.mean(ranks[variant, column]):.1f}" for column in columns)]
        for variant in VARIANTS
    ]
    print_table(["Mean reciprocal rank", *columns], rows)


if __name__ == "__main__":
    main()
