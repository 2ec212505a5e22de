"""Ranking turns: words and meaning, each standardised over the candidates, and then their surroundings."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from memlib.base.text import storable
from memlib.memories.filters import Filters
from memlib.recall import turn_signals
from memlib.recall.hits import Hit, Request, TurnHit, hit_fields
from memlib.recall.relatedness import coverage, related_rows
from memlib.search import literal
from memlib.search.corpus import Corpus
from memlib.search.fusion import Ranked, Signal, best, fuse, standardised
from memlib.search.lexical import Lexical, match_lexically
from memlib.search.periods import Period, period_in
from memlib.search.terms import WORD, fold
from memlib.sessions.corpus import neighbours_of, places_of, spoken_rows, turn_corpus, within
from memlib.sessions.reads import turns_by_rows
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.search.meaning import Meaning

WEIGHTS = {
    "words": 1.0,
    "meaning": 0.8,
    "exact": 3.0,
    "follows a match": 0.55,
    "follows a match by two": 0.45,
    "precedes a match": 0.3,
    "session's best": 0.6,
    "speaker": 1.8,
    "period": 10.0,
    "substance": 1.5,
    "asks": -1.5,
    "announces a call": -3.0,
    "own words": 2.5,
    "corrects a match": 0.6,
    "tool call": -3.0,
}
RETIRED = {
    "session's words": 0.0
}  # release 0.1.0 had it in every hit's `explain`, so programs may look it up
WEIGHTS_BY_WORDS = {"words": 1, "exact": 0.5}  # for `search`, whose shares are not standardised
TURNS_PER_HIT = 2  # spares, since the turns that a forked session repeats are dropped
CANDIDATES = 120
SEEDS = 60  # the matches whose neighbours are considered
PERIOD_ROWS = 1_500
MIN_SURPRISE = 1.5
CORRECTED_CALLS = 10
AHEAD_OF_CALLS = 3  # of a person's turns, however well a call matches
LEAD = 0.01


def search_turns(workspace: Workspace, filters: Filters, request: Request) -> list[Hit]:
    if filters.kinds or filters.tags:  # only memories have these
        return []
    corpus = turn_corpus(workspace, filters)
    search = _Search(corpus, request)
    ranked = search.by_words() if request.by_words_only else search.in_context()
    turns, seen = turns_by_rows(workspace.db, [each.row for each in ranked]), set()
    hits: list[Hit] = []
    for each in ranked:
        turn = turns.get(each.row)
        # A forked session repeats its parent's turns.
        if turn and (turn.turn, turn.time, turn.text) not in seen:
            seen.add((turn.turn, turn.time, turn.text))
            hits.append(
                TurnHit(**turn.fields(), **hit_fields("turn", each, search.lexical.words_in(each.row)))
            )
    return hits[: request.limit]


def grep_turns(workspace: Workspace, filters: Filters, text: str, regex: bool, limit: int) -> list[TurnHit]:
    corpus, text = turn_corpus(workspace, filters), storable(text)
    rows = (literal.rows_matching if regex else literal.rows_containing)(corpus, text, limit)
    turns = turns_by_rows(workspace.db, rows)
    fields = hit_fields("turn", Ranked(0, 1.0, {"exact": 1.0}), [] if regex else [text])
    return [TurnHit(**turns[row].fields(), **fields) for row in rows if row in turns]


def _ahead_of_calls(ranked: list[Ranked], said: set[int], calls: Signal) -> list[Ranked]:
    """Code repeats a query's words more than speech does, and may since have been deleted at the person's word."""
    best_call = next((each for each in ranked if each.row in calls), None)
    if not best_call:
        return ranked
    lifted = {}
    for place, each in enumerate([each for each in ranked if each.row in said][:AHEAD_OF_CALLS]):
        lift = best_call.score + LEAD * (AHEAD_OF_CALLS - place) - each.score
        if lift > 0:
            lifted[each.row] = Ranked(each.row, each.score + lift, each.parts | {"ahead of calls": lift})
    return sorted((lifted.get(each.row, each) for each in ranked), key=lambda each: -each.score)


class _Search:
    def __init__(self, corpus: Corpus, request: Request) -> None:
        self.corpus, self.request = corpus, request
        self.depth = max(CANDIDATES, request.limit)
        self.period: Period | None = None if request.by_words_only else period_in(request.query.text)
        dating = WORD.findall(self.period.words) if self.period else []
        self.query = request.query._replace(terms=[t for t in request.query.terms if t.text not in dating])
        self.lexical = self._match(corpus)
        self.meaning: Meaning | None = None
        if request.embedder and request.vector is not None:
            from memlib.search.meaning import Meaning

            self.meaning = Meaning(corpus, request.embedder, request.vector)

    def _match(self, corpus: Corpus) -> Lexical:
        return match_lexically(
            corpus, self.query, self.depth, strict=self.request.by_words_only, regex=self.request.regex
        )

    def by_words(self) -> list[Ranked]:
        signals = {"words": self.lexical.share, "exact": self.lexical.exact}
        return fuse(
            related_rows(self.request, self.lexical, coverage(self.request, self.lexical), {}),
            signals,
            WEIGHTS_BY_WORDS,
            self.request.limit * TURNS_PER_HIT,
        )

    def in_context(self) -> list[Ranked]:
        corpus, matches = self.corpus, self.lexical.words.terms
        near = self._nearest()
        if self.period:  # in a large archive, the period's turns would not be among the best of all time
            dated = within(corpus, self.period.start, self.period.end)
            for match, more in zip(matches, self._match(dated).words.terms, strict=True):
                match.strengths.update(more.strengths)
            rows = spoken_rows(dated, PERIOD_ROWS)
            near += best(self.meaning.of(rows), SEEDS) if self.meaning else []
            near += rows[:SEEDS]
        places = places_of(
            corpus, {*near, *self.lexical.exact, *(row for m in matches for row in m.strengths)}
        )
        speakers = turn_signals.named_speakers(places, {term.text for term in self.query.terms})
        names = {word for speaker in speakers for word in WORD.findall(fold(speaker))}
        # A speaker's own turns seldom hold their name: it is others who say it.
        matches = [match for match in matches if match.term.text not in names] or matches
        words: Counter[int] = Counter()
        for match in matches:
            words.update(
                {row: match.term.weight * match.rarity * value for row, value in match.strengths.items()}
            )
        period = turn_signals.in_period(places, self.period)
        pool = {
            *near,
            *best(words, self.depth),
            *best({r: words[r] for r in turn_signals.own_words(places) if r in words}, SEEDS // 2),
            *best({r: words[r] for r in period if r in words}, SEEDS),
            *self.lexical.exact,
        }
        cosines = self.meaning.of(pool) if self.meaning else {}
        scale_words, scale_meaning = (
            standardised([words[row] for row in pool]),
            standardised(list(cosines.values())),
        )
        own = {
            row: scale_words(words[row]) + WEIGHTS["meaning"] * scale_meaning(cosines.get(row))
            for row in pool
        }
        neighbours = neighbours_of(corpus, best(own, SEEDS))
        extra = {row for sides in neighbours.values() for side in sides for row in side}
        covered = coverage(self.request, self.lexical, names)
        related = pool & related_rows(self.request, self.lexical, covered, self._surprise(cosines))
        related |= pool & covered.keys() & turn_signals.spoken_by(places, speakers).keys()
        calls = {row: max(own[row], 0) for row in related & turn_signals.tool_call(places).keys()}
        corrections = turn_signals.corrections_beside(
            corpus, {row: calls[row] for row in best(calls, CORRECTED_CALLS)}
        )
        extra = (extra | corrections.keys()) - pool
        places |= places_of(corpus, extra - places.keys())
        cosines |= self.meaning.of(extra) if self.meaning else {}
        chosen = {row: places[row] for row in pool | extra if row in places}
        signals: dict[str, Signal] = {
            "words": {row: scale_words(words[row]) for row in chosen},
            "meaning": {row: scale_meaning(cosine) for row, cosine in cosines.items()},
            "exact": self.lexical.exact,
            "follows a match": turn_signals.from_neighbours(own, neighbours, after=True, step=1),
            "follows a match by two": turn_signals.from_neighbours(own, neighbours, after=True, step=2),
            "precedes a match": turn_signals.from_neighbours(own, neighbours, after=False, step=1),
            "session's best": turn_signals.session_best(chosen, own),
            "speaker": turn_signals.spoken_by(chosen, speakers),
            "period": turn_signals.in_period(chosen, self.period),
            "substance": turn_signals.substance(chosen),
            "asks": turn_signals.asking(chosen),
            "announces a call": turn_signals.announcing(chosen),
            "own words": turn_signals.own_words(chosen),
            "corrects a match": corrections,
            "tool call": turn_signals.tool_call(chosen),
        }
        # An answer may share nothing with its question.
        seeds = related & turn_signals.brief_speech(chosen)
        beside = {row for each in seeds for side in neighbours.get(each, ()) for row in side}
        kept = chosen.keys() & {*related, *beside, *corrections, *signals["period"]}
        ranked = fuse(kept, signals, WEIGHTS, len(kept))
        said = signals["own words"].keys() & {*related, *corrections}
        ranked = _ahead_of_calls(ranked, said, signals["tool call"])[: self.request.limit * TURNS_PER_HIT]
        return [each._replace(parts=each.parts | RETIRED) for each in ranked]

    def _surprise(self, cosines: Signal) -> Signal:
        embedder = self.request.embedder
        return {row: embedder.calibration.surprise(cosines[row]) for row in cosines} if embedder else {}

    def _nearest(self) -> list[int]:
        if not self.meaning or not self.request.embedder:
            return []
        surprise = self.request.embedder.calibration.surprise
        return [
            row
            for row, cosine in self.meaning.nearest(self.depth).items()
            if surprise(cosine) >= MIN_SURPRISE
        ]
