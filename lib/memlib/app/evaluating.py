"""Scoring `ask` against a user's own queries."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence

from memlib.app.gold import Case, read_gold
from memlib.base.errors import InvalidInputError
from memlib.base.record import Record
from memlib.recall.finding import Finder
from memlib.recall.hits import Hit
from memlib.store.workspace import Workspace


class QueryScore(Record):
    """The three scores are None for a query that should find nothing."""

    query: str
    passed: bool  # it found all that was expected, or nothing if that was
    recall: float | None  # the share of what was expected that some hit met
    precision: float | None  # the share of the hits that met something expected
    reciprocal_rank: float | None
    missed: list[str]
    hits: list[str]  # their ids
    latency_ms: float


class Evaluation(Record):
    """Means over the queries. A score is None if no query bears on it."""

    k: int
    queries: int
    passed: int
    recall: float | None
    precision: float | None
    mrr: float | None
    silence: float | None  # the share of the queries that should find nothing that did so
    latency_ms: dict[str, float]  # p50 and p95, with the model and the index already open
    results: list[QueryScore]


def evaluate(workspace: Workspace, gold: str, k: int) -> Evaluation:
    if k < 1:
        raise InvalidInputError("k must be at least 1")
    cases = read_gold(gold)
    results = [score for _, score in sorted(_scores(workspace, cases, k), key=lambda pair: pair[0])]
    times = sorted(each.latency_ms for each in results)
    return Evaluation(
        k=k,
        queries=len(results),
        passed=sum(each.passed for each in results),
        recall=_mean([each.recall for each in results]),
        precision=_mean([each.precision for each in results]),
        mrr=_mean([each.reciprocal_rank for each in results]),
        silence=_mean([each.passed for each in results if each.recall is None]),
        latency_ms={f"p{percent}": times[math.ceil(len(times) * percent / 100) - 1] for percent in (50, 95)},
        results=results,
    )


def _scores(workspace: Workspace, cases: list[Case], k: int) -> Iterator[tuple[int, QueryScore]]:
    for sources in dict.fromkeys(case.sources for case in cases):
        group = {number: case for number, case in enumerate(cases) if case.sources == sources}
        queries = [case.query for case in group.values()]
        answers = Finder(workspace, {}, sources, k).ask([queries[0], *queries])
        next(answers)  # it pays for loading the model, so it is not timed
        start = time.perf_counter()
        for (number, case), hits in zip(group.items(), answers, strict=True):
            yield number, _score(case, hits, time.perf_counter() - start)
            start = time.perf_counter()


def _score(case: Case, hits: Sequence[Hit], seconds: float) -> QueryScore:
    right = [any(each.is_met_by(hit) for each in case.expected) for hit in hits]
    missed = [each.value for each in case.expected if not any(map(each.is_met_by, hits))]
    scored = bool(case.expected)
    return QueryScore(
        query=case.query,
        passed=not missed if scored else not hits,
        recall=1 - len(missed) / len(case.expected) if scored else None,
        precision=sum(right) / max(len(hits), 1) if scored else None,
        reciprocal_rank=(1 / (right.index(True) + 1) if any(right) else 0.0) if scored else None,
        missed=missed,
        hits=[hit.id for hit in hits],
        latency_ms=round(seconds * 1000, 1),
    )


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(sum(known) / len(known), 4) if known else None
