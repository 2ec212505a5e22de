"""Finding the turns that answer a question, with each signal left out in turn. Needs the LoCoMo files.

`--deep N` also scores every Nth question with and without the reranker.
"""

import statistics
import sys

import memlib
from bench.common import SHARED, load, print_table, throwaway_home
from memlib.embed.reranker import RERANKER
from memlib.recall.turn_search import WEIGHTS

DEPTH = 100
MEASURES = ["Turn recall@10", "Session hit@1", "Session hit@5"]


def measure(question, hits, session_of):
    gold = set(question["evidence"])
    sessions, wanted = list(dict.fromkeys(hit.session for hit in hits)), {session_of[turn] for turn in gold}
    return (
        len(gold & {hit.turn for hit in hits[:10]}) / len(gold),
        sessions[0] in wanted,
        bool(wanted & set(sessions[:5])),
    )


def without(hits, signal):
    return sorted(hits, key=lambda hit: hit.explain.get(signal, 0) - hit.score)


def score_conversation(path, deep_step):
    session_of = {turn["id"]: turn["session"] for turn in load(path)}
    questions = load(path.with_name(path.name.replace(".turns.", ".questions.")))
    with throwaway_home() as home, memlib.open(cwd=home.repo) as mem:
        mem.session_import(path)
        mem.embed()
        for number, question in enumerate(questions):
            hits = mem.ask(question["question"], sources="sessions", limit=DEPTH)
            yield "all signals", measure(question, hits, session_of)
            for signal in WEIGHTS:
                yield f"without {signal}", measure(question, without(hits, signal), session_of)
            if deep_step and number % deep_step == 0:
                if not number:
                    home.fetch(RERANKER)
                deep = mem.ask(question["question"], sources="sessions", limit=DEPTH, deep=True)
                yield f"1 question in {deep_step}", measure(question, hits, session_of)
                yield "the same with `--deep`", measure(question, deep, session_of)


def main():
    deep_step = int(sys.argv[sys.argv.index("--deep") + 1]) if "--deep" in sys.argv else 0
    results = {}
    for path in sorted((SHARED / "data/conversations").glob("*.turns.jsonl")):
        for name, figures in score_conversation(path, deep_step):
            results.setdefault(name, []).append(figures)
    rows = [
        [name, *(f"{100 * statistics.mean(column):.1f}" for column in zip(*each, strict=True))]
        for name, each in results.items()
    ]
    print_table(["Ranking", *MEASURES], rows)


if __name__ == "__main__":
    main()
