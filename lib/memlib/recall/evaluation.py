"""`mem eval`: reading a user's file of queries and expected answers, and scoring `ask` against it."""

from __future__ import annotations

import math
import re
import time
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from memlib.base.errors import InvalidInputError
from memlib.base.files import read_text
from memlib.base.record import Record
from memlib.base.text import choice
from memlib.base.toml import load_toml
from memlib.recall.hits import CodeHit, Hit
from memlib.recall.sources import SOURCE_NAMES, Finder
from memlib.store.workspace import Workspace

MAX_CHARACTERS = 5_000_000
EXPECTATIONS = ("expect_path", "expect_symbol", "expect_text", "expect_id")
KEYS = ("q", "in", *EXPECTATIONS, "expect_nothing")
_FORM = 'Write each query as [[query]], with q = "…" and, for one, expect_path = ["…"].'
_PASTED = {
    "^```": "Remove the Markdown fence around the TOML.",
    "[\u00a0\u202f\u200b\u3000]": "Replace the non-breaking or invisible space there with a plain one.",
    "[\u2018\u2019\u201c\u201d]": "Replace the curly quotes there with straight ones.",
    r"\\": "Write a path with /, or put text with a backslash in single quotes.",
}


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


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


class Expected(NamedTuple):
    key: str
    value: str

    def is_met_by(self, hit: Hit) -> bool:
        if self.key == "expect_id":
            return hit.id == self.value
        if self.key == "expect_text":
            return _plain(self.value) in _plain(hit.text)
        if not isinstance(hit, CodeHit):
            return False
        if self.key == "expect_path":
            return _plain(self.value.replace("\\", "/").removeprefix("./")) in _plain(hit.path)
        return bool(re.search(rf"(?:^|[/:.]){re.escape(self.value)}$", hit.symbol))


class Case(NamedTuple):
    query: str
    sources: tuple[str, ...]
    expected: list[Expected]  # empty if it should find nothing


class _QueryError(Exception):
    """Its arguments are the key, the cause and the cure."""


def read_gold(path: str) -> list[Case]:
    text = read_text(path, MAX_CHARACTERS)
    try:
        document = load_toml(text)
    except (ValueError, RecursionError) as error:
        cause, _, where = str(error).partition(" (at ")
        line = int(found[0]) if (found := re.search(r"\d+", where)) else text.rstrip().count("\n") + 1
        raise InvalidInputError(f"{path}, line {line}: {cause}", _cure(text.split("\n")[line - 1])) from None
    lines, tables = text.split("\n"), document.pop("query", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InvalidInputError(
            f"{path}, line {_line_of(lines, 'query')}: query is not a list of tables", _FORM
        )
    for key in document:
        raise InvalidInputError(f"{path}, line {_line_of(lines, key)}: {key!r} is outside any query", _FORM)
    if not tables:
        raise InvalidInputError(f"{path} has no queries", _FORM)
    starts = [index for index, line in enumerate(lines) if re.match(r"""\s*\[\[\s*["']?query\b""", line)]
    cases = []
    for number, table in enumerate(tables):
        try:
            cases.append(_case(table))
        except _QueryError as fault:
            key, cause, cure = fault.args
            line = _line_of(lines, key, starts[number]) if number < len(starts) else _line_of(lines, "query")
            raise InvalidInputError(f"{path}, line {line}: query {number + 1} {cause}", cure) from None
    return cases


def _cure(line: str) -> str:
    """Names what a word processor or a chat window leaves in pasted text, which is hard to see."""
    for form, cure in _PASTED.items():
        if re.search(form, line):
            return cure
    return "Mend the TOML there."


def _line_of(lines: list[str], key: str | None, start: int = 0) -> int:
    """The first line from `start` that sets the key, or else the line at `start`."""
    setting = re.compile(rf"""[\s\["']*{re.escape(key or "")}["']?\s*[=.\]]""")
    return 1 + next((at for at in range(start, len(lines)) if key and setting.match(lines[at])), start)


def _case(table: dict[str, Any]) -> Case:
    for key in table:
        if key not in KEYS:
            raise _QueryError(key, f"has the unknown key {key!r}", f"Use: {', '.join(KEYS)}.")
    query, nothing = table.get("q"), table.get("expect_nothing", False)
    if not isinstance(query, str) or not query.strip():
        raise _QueryError("q" if "q" in table else None, "has no text to ask", 'Give it q = "…".')
    if not isinstance(nothing, bool):
        raise _QueryError(
            "expect_nothing", "has an expect_nothing that is not true or false", "Leave out the quotes."
        )
    expected = [Expected(key, value) for key in EXPECTATIONS for value in _texts(table, key)]
    if nothing and expected:
        raise _QueryError("expect_nothing", "expects both something and nothing", "Keep one of them.")
    if not nothing and not expected:
        cure = f"Give it one of {', '.join(EXPECTATIONS)}, or expect_nothing = true."
        raise _QueryError(None, "does not say what it should find", cure)
    try:
        sources = tuple(choice(name, SOURCE_NAMES, "source") for name in _texts(table, "in"))
    except InvalidInputError as error:
        raise _QueryError("in", f"cannot be asked: {error.message}", error.hint) from None
    return Case(query.strip(), sources, expected)


def _texts(table: dict[str, Any], key: str) -> list[str]:
    given = table.get(key, [])
    values = given if isinstance(given, list) else [given]
    if not all(isinstance(value, str) and value.strip() for value in values):
        raise _QueryError(key, f"has a value of {key} that is empty or not text", f'Write {key} = ["…"].')
    return list(dict.fromkeys(value.strip() for value in values))
