"""The signals that rank turns of conversations."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from memlib.history.prose import SHORT_CHARACTERS, is_correction
from memlib.search.corpus import Corpus
from memlib.search.fusion import Signal
from memlib.search.periods import Period
from memlib.search.terms import WORD, fold
from memlib.sessions.corpus import Place

Places = Mapping[int, Place]
LATE_MENTION_DAYS = 10  # people speak of a thing for a while after it happens
LATE_MENTION = 0.6  # just after the period, against 1 inside it
FULL_LENGTH = 300  # characters, beyond which a turn is no likelier to answer
LENGTH_PADDING = 10  # bounds the penalty of an empty turn
CORRECTION_REACH = 6  # turns, from a call
SUBAGENT = "agent"  # the speaker of a task that one agent gives another


def named_speakers(places: Places, query_words: set[str]) -> set[str]:
    speakers = {place.speaker for place in places.values()} - {SUBAGENT}
    return {speaker for speaker in speakers if speaker and query_words & set(WORD.findall(fold(speaker))[:1])}


def spoken_by(places: Places, speakers: set[str]) -> Signal:
    return {row: 1.0 for row, place in places.items() if place.speaker in speakers}


def in_period(places: Places, period: Period | None) -> Signal:
    """1 inside the period, falling away over the days after it."""
    if not period:
        return {}
    end = datetime.fromisoformat(period.end)
    late = {
        row: (datetime.fromisoformat(place.time) - end).days
        for row, place in places.items()
        if place.time >= period.start
    }
    return {
        row: 1.0 if days < 0 else LATE_MENTION * (1 - days / LATE_MENTION_DAYS)
        for row, days in late.items()
        if days < LATE_MENTION_DAYS
    }


def from_neighbours(
    own: Signal, neighbours: Mapping[int, tuple[list[int], list[int]]], *, after: bool, step: int
) -> Signal:
    """What a turn gets from the match that lies `step` turns before it (if it comes `after` the match) or behind it."""
    sides = {row: pair[after] for row, pair in neighbours.items()}
    return {side[step - 1]: max(own[row], 0) for row, side in sides.items() if len(side) >= step}


def session_best(places: Places, own: Signal) -> Signal:
    best: dict[int, float] = defaultdict(float)
    for row in own.keys() & places.keys():
        best[places[row].session] = max(best[places[row].session], own[row])
    return {row: best[place.session] for row, place in places.items()}


def substance(places: Places) -> Signal:
    """A turn of a few words seldom answers anything."""
    return {
        row: math.log(min(place.length + LENGTH_PADDING, FULL_LENGTH) / FULL_LENGTH)
        for row, place in places.items()
    }


def asking(places: Places) -> Signal:
    return {row: 1.0 for row, place in places.items() if place.ending == "?"}


def announcing(places: Places) -> Signal:
    """An agent's "Now update the parser:" only leads to a call."""
    return {
        row: 1.0
        for row, place in places.items()
        if place.role == "assistant" and place.ending == ":" and place.length < FULL_LENGTH
    }


def brief_speech(places: Places) -> set[int]:
    """The turns that are about one thing, unlike a plan or a log, so that those beside them are about it too."""
    return {row for row, place in places.items() if place.role != "tool" and place.length <= SHORT_CHARACTERS}


def own_words(places: Places) -> Signal:
    """What a person typed. A longer prompt is mostly a pasted log, or a plan that an agent wrote."""
    return {
        row: 1.0
        for row, place in places.items()
        if place.role == "user" and place.speaker != SUBAGENT and place.length <= SHORT_CHARACTERS
    }


def corrections_beside(corpus: Corpus, calls: Signal) -> Signal:
    """What a correction gets from the matching call that it answers, or that carries it out."""
    side = (
        "(SELECT n FROM (SELECT n, role FROM turns WHERE session = t.session AND n {0} t.n"
        f" ORDER BY n {{1}} LIMIT {CORRECTION_REACH}) WHERE role = 'user' ORDER BY n {{1}} LIMIT 1)"
    )
    found: dict[int, float] = {}
    for call, *prompts in corpus.look_up(
        f"t.n, {side.format('<', 'DESC')}, {side.format('>', 'ASC')}", "n", list(calls)
    ):
        for row in filter(None, prompts):
            found[row] = max(found.get(row, 0), calls[call])
    return {
        row: found[row] for row, text in corpus.look_up("n, text", "n", list(found)) if is_correction(text)
    }


def tool_call(places: Places) -> Signal:
    return {row: 1.0 for row, place in places.items() if place.role == "tool"}
