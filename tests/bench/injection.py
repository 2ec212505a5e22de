"""What the prompt hook injects, and fitting its weights.

Each set is scored with weights that were fitted without it. `--fit` prints the weights for all sets together.
"""

import random
import sys
from contextlib import closing
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from bench.common import MODELS, labelled_sets, load, print_table, throwaway_home
from memlib.embed.embedder import optional_embedder
from memlib.memories.filters import Filters, memory_corpus
from memlib.recall import relevance
from memlib.recall.coincidence import beyond_coincidence
from memlib.recall.evidence import gather
from memlib.recall.prompts import is_wordy, parts_of, without_detail
from support.home import jsonl, workspace_in

SMALL_STORES = (3, 20)
SMALL_STORE_WEIGHT = 0.35
ACCEPTABLE = 0.6  # the target for a memory that does no harm; it counts for less, too
LIMIT = 3


class Trial(NamedTuple):
    model: str
    set: str
    size: int | None  # None for the whole set
    relevant: set
    acceptable: set
    needs_nothing: bool
    evidence: list
    is_wordy: bool


def trials_of(label, model, name, folder):
    memories, cases = load(folder / "memories.jsonl"), load(folder / "prompts.jsonl")
    row_of = {memory["key"]: row for row, memory in enumerate(memories, 1)}
    draw = random.Random(0)
    with throwaway_home(model) as home, closing(workspace_in(home.repo)) as workspace:
        home.mem("import", "-", "--scope", "user", stdin=jsonl(each | {"cues": []} for each in memories))
        home.mem("embed")
        whole = memory_corpus(workspace, Filters(["user"]))
        with optional_embedder(workspace) as embedder:
            if embedder:
                remember_queries(embedder.model)
            for case in cases:
                relevant, acceptable = (
                    {row_of[key] for key in case[kind]} for kind in ("relevant", "acceptable")
                )
                for size in (None, *SMALL_STORES):
                    kept = [row for row in relevant if draw.random() < 0.7] + draw.sample(
                        sorted(row_of.values()), size or 0
                    )
                    rows = set(list(dict.fromkeys(kept))[:size] if size else row_of.values())
                    workspace.db.run("BEGIN")  # a smaller store, for this trial only
                    workspace.db.run_many(
                        "DELETE FROM memories WHERE n = ?", [(n,) for n in row_of.values() if n not in rows]
                    )
                    prompt = case["prompt"]
                    evidence = list(gather(whole, without_detail(prompt), parts_of(prompt), embedder))
                    workspace.db.run("ROLLBACK")
                    yield Trial(
                        label,
                        name,
                        size,
                        relevant & rows,
                        acceptable,
                        not relevant,
                        evidence,
                        is_wordy(prompt),
                    )


def remember_queries(model):
    """Each prompt is tried in several stores, but need only be embedded once."""
    embed = cache(partial(type(model).embed_queries, model))
    model.embed_queries = lambda texts: embed(tuple(texts))


def fit(trials, without=None):
    names = [name for name in next(t for t in trials if t.evidence).evidence[0].signals if name != without]
    pairs = [(trial, each) for trial in trials for each in trial.evidence]
    values = np.array([[*(each.signals[name] for name in names), 1] for _, each in pairs])
    target = np.array(
        [1 if each.row in t.relevant else ACCEPTABLE * (each.row in t.acceptable) for t, each in pairs]
    )
    counts = np.array([SMALL_STORE_WEIGHT if t.size else 1 for t, _ in pairs]) * np.where(
        target == ACCEPTABLE, 0.4, 1
    )
    weights, penalty = np.zeros(len(names) + 1), np.array([1.0] * len(names) + [0.0])
    for _ in range(10):  # Newton's method
        chance = 1 / (1 + np.exp(-values @ weights))
        curvature = (values.T * (counts * chance * (1 - chance))) @ values + np.diag(penalty)
        weights -= np.linalg.solve(curvature, values.T @ (counts * (chance - target)) + penalty * weights)
    return dict(zip([*names, "bias"], weights.round(2).tolist(), strict=True))


def held_out_weights(trials, without=None):
    return {name: fit([t for t in trials if t.set != name], without) for name in {t.set for t in trials}}


def figures(trials, weights, threshold=relevance.THRESHOLD):
    found, useful, silent = [], [], []
    for trial in trials:
        evidence = beyond_coincidence(trial.evidence, weights[trial.set], strictly=trial.is_wordy)
        given = {choice.row for choice in relevance.choose(evidence, weights[trial.set], LIMIT, threshold)}
        welcome = trial.relevant | trial.acceptable
        found += [row in given for row in trial.relevant]
        useful += [row in welcome for row in given]
        silent += [given <= welcome] * trial.needs_nothing
    return " / ".join(f"{100 * np.mean(each):.0f}" for each in (found, useful, silent))


def collect():
    models = MODELS | {"no model": "none"}
    sets = labelled_sets().items()
    return [
        t
        for label, model in models.items()
        for name, folder in sets
        for t in trials_of(label, model, name, folder)
    ]


def report(trials):
    with_model, by_words = ([t for t in trials if (t.model in MODELS) == wanted] for wanted in (True, False))
    if "--fit" in sys.argv:
        print(f"WITH_MODEL = {fit(with_model)}\nBY_WORDS = {fit(by_words)}")
    weights = dict.fromkeys(MODELS, held_out_weights(with_model)) | {"no model": held_out_weights(by_words)}

    def row(label, wanted, by_model=weights):
        return [
            label,
            *(figures([t for t in trials if t.model == m and wanted(t)], by_model[m]) for m in by_model),
        ]

    rows = [row(name, lambda t, name=name: t.set == name and not t.size) for name in labelled_sets()]
    rows.append(row("all sets", lambda t: not t.size))
    rows += [row(f"stores of {size}", lambda t, size=size: t.size == size) for size in SMALL_STORES]
    print_table(["Recall / precision / silence", *weights], rows)
    signals = [name for name in fit(with_model) if name != "bias"]
    ablated = (
        row(name, lambda t: not t.size, dict.fromkeys(MODELS, held_out_weights(with_model, name)))
        for name in signals
    )
    print_table(["Without", *MODELS], ablated)


if __name__ == "__main__":
    report(collect())
