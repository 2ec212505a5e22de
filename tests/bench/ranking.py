"""How high `ask` ranks the memories that a prompt needs, with each signal left out in turn."""

import statistics

import memlib
from bench.common import MODELS, labelled_sets, load, print_table, throwaway_home
from memlib.recall import memory_search
from support.home import jsonl

DEPTH = 50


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


def reciprocal_ranks(folder, model):
    memories, cases = (
        load(folder / "memories.jsonl"),
        [c for c in load(folder / "prompts.jsonl") if c["relevant"]],
    )
    key_of = {memory["text"]: memory["key"] for memory in memories}
    with throwaway_home(model) as home, memlib.open(cwd=home.repo) as mem:
        home.mem("import", "-", stdin=jsonl(each | {"cues": []} for each in memories))
        mem.embed()
        answers = list(mem.ask_each([case["prompt"] for case in cases], limit=DEPTH))
    for name, variant in VARIANTS.items():
        for case, hits in zip(cases, answers, strict=True):
            scores = variant(hits)
            keys = [key_of[hit.text] for hit in sorted(hits, key=lambda hit, scores=scores: -scores[hit.id])]
            yield name, max((1 / (keys.index(key) + 1) for key in case["relevant"] if key in keys), default=0)


def main():
    ranks = {
        label: [pair for folder in labelled_sets().values() for pair in reciprocal_ranks(folder, model)]
        for label, model in MODELS.items()
    }
    rows = [
        [
            variant,
            *(
                f"{100 * statistics.mean(rank for name, rank in ranks[label] if name == variant):.1f}"
                for label in MODELS
            ),
        ]
        for variant in VARIANTS
    ]
    print_table(["Mean reciprocal rank", *MODELS], rows)


if __name__ == "__main__":
    main()
