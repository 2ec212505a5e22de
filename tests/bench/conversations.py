"""Finding the turns that answer a question, and fitting the weights. Needs the LoCoMo files.

Each question is asked once, and its hits are ranked again from their signals. When cross-validated, each conversation
is scored with weights fitted on the others. `--fit` prints the weights for all of them together, and `--deep N` also
scores every Nth question with and without the reranker.
"""

import sys
from typing import NamedTuple

import numpy as np

import memlib
from bench.common import SHARED, load, print_table, throwaway_home
from memlib.embed.reranker import RERANKER
from memlib.recall.turn_search import WEIGHTS

DEPTH = 100
MEASURES = ["Turn recall@10", "Session hit@1", "Session hit@5"]
PENALTY = 1.0
# LoCoMo has no agent, no tools and no pasted text.
UNTRIED = ("exact", "announces a call", "own words", "corrects a match", "tool call")


class Trial(NamedTuple):
    conversation: str
    evidence: int  # how many turns answer the question, found or not
    answers: np.ndarray  # this and the rest have a row for each hit
    in_answering_session: np.ndarray
    sessions: np.ndarray
    signals: dict


def trial_of(conversation, question, hits, session_of):
    gold = set(question["evidence"])
    sessions = np.array([session_of[hit.turn] for hit in hits])
    return Trial(
        conversation,
        len(gold),
        np.array([hit.turn in gold for hit in hits]),
        np.isin(sessions, [session_of[turn] for turn in gold]),
        sessions,
        {name: np.array([hit.explain.get(name, 0) / WEIGHTS[name] for hit in hits]) for name in WEIGHTS},
    )


def measure(trial, weights=None):
    """Without weights, the hits stay in the order that they came in."""
    order = np.arange(len(trial.sessions))
    if weights:
        order = np.argsort(-sum(trial.signals[name] * weights[name] for name in weights), kind="stable")
    right = dict(zip(trial.sessions[order], trial.in_answering_session[order], strict=True))
    by_session = list(right.values())
    return trial.answers[order[:10]].sum() / trial.evidence, any(by_session[:1]), any(by_session[:5])


def fit(trials, names):
    """The weights under which a softmax over each question's hits gives its answers the most."""
    trials = [trial for trial in trials if trial.answers.any()]
    values = np.concatenate([np.column_stack([t.signals[name] for name in names]) for t in trials])
    target = np.concatenate([t.answers / t.answers.sum() for t in trials])
    sizes = [len(t.answers) for t in trials]
    starts = np.cumsum([0, *sizes[:-1]])
    weights, penalty = np.zeros(len(names)), PENALTY * np.eye(len(names))
    for step in (0.25, 0.5, 1, 1, 1, 1, 1):  # Newton's method, damped while it is far off
        odds = np.exp(values @ weights)
        chance = odds / np.repeat(np.add.reduceat(odds, starts), sizes)
        weighted = values * chance[:, None]
        expected = np.add.reduceat(weighted, starts)
        curvature = weighted.T @ values - expected.T @ expected + penalty
        weights -= step * np.linalg.solve(curvature, values.T @ (chance - target) + penalty @ weights)
    return dict(zip(names, weights.tolist(), strict=True))


def cross_validated(trials, names):
    weights = {
        conversation: fit([t for t in trials if t.conversation != conversation], names)
        for conversation in {t.conversation for t in trials}
    }
    return [measure(trial, weights[trial.conversation]) for trial in trials]


def ask_all(path, deep_step):
    """Yields each question's trial, and the same with the reranker if it is its turn."""
    session_of = {turn["id"]: turn["session"] for turn in load(path)}
    questions = load(path.with_name(path.name.replace(".turns.", ".questions.")))
    with throwaway_home() as home, memlib.open(cwd=home.repo) as mem:
        mem.session_import(path)
        mem.embed()
        if deep_step:
            home.fetch(RERANKER)
        answers = list(mem.ask_each([q["question"] for q in questions], sources="sessions", limit=DEPTH))
        for number, (question, hits) in enumerate(zip(questions, answers, strict=True)):
            deep = None
            if deep_step and number % deep_step == 0:
                reranked = mem.ask(question["question"], sources="sessions", limit=DEPTH, deep=True)
                deep = trial_of(path.name, question, reranked, session_of)
            yield trial_of(path.name, question, hits, session_of), deep


def report(pairs):
    trials = [trial for trial, _ in pairs]
    names = [name for name in WEIGHTS if name not in UNTRIED]
    results = {"as shipped, in-sample": [measure(trial) for trial in trials]}
    results["cross-validated"] = cross_validated(trials, names)
    for name in names:
        results[f"without {name}"] = cross_validated(trials, [each for each in names if each != name])
    if reranked := [(trial, deep) for trial, deep in pairs if deep]:
        results["the questions put to `--deep`"] = [measure(trial) for trial, _ in reranked]
        results["the same with `--deep`"] = [measure(deep) for _, deep in reranked]
    rows = [
        [name, *(f"{100 * mean:.1f}" for mean in np.mean(each, axis=0))] for name, each in results.items()
    ]
    print_table(["Ranking", *MEASURES], rows)
    if "--fit" in sys.argv:
        weights = fit(trials, names)
        print({name: round(weight / weights["words"], 2) for name, weight in weights.items()})


def main():
    deep_step = int(sys.argv[sys.argv.index("--deep") + 1]) if "--deep" in sys.argv else 0
    paths = sorted((SHARED / "data/conversations").glob("*.turns.jsonl"))
    if paths:
        report([pair for path in paths for pair in ask_all(path, deep_step)])


if __name__ == "__main__":
    main()
