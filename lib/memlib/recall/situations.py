"""How well a prompt fits each trigger, by meaning and by words."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from memlib.memories import triggers
from memlib.memories.confidence import GUESSES
from memlib.memories.trigger_words import key_words
from memlib.memories.triggers import Trigger
from memlib.recall.evidence import vectors_of
from memlib.recall.prompts import Part, ends_of, is_everyday
from memlib.recall.relevance import THRESHOLD

if TYPE_CHECKING:
    from memlib.embed.embedder import Embedder

# A trigger fires when meaning, in standard deviations above the nearest unrelated notes, and words reach ENOUGH.
ENOUGH = 2.5
NEAREST_UNRELATED = 5
ALL_WORDS = 3.5  # what having all of its words adds
ENOUGH_WORDS = 0.65  # the share of them that fires a trigger without a vector
EVERYDAY_WEIGHT = 0.5
# Among many triggers, some are near any prompt by chance, so beyond a few the bar rises with their logarithm.
CROWDING = 2.0
FEW = 6
FEW_GUESSES = 24  # predictions and behaviours have no other way to come, and are counted apart


class Fit(NamedTuple):
    trigger: Trigger
    margin: float  # it fires from 0 up

    @property
    def chance(self) -> float:
        return 1 / (1 + math.exp(-self.margin))


def fits(
    candidates: Sequence[Trigger],
    scopes: Sequence[str],
    prompt: str,
    parts: list[Part],
    embedder: Embedder | None,
    chances: Mapping[int, float],
) -> Iterator[Fit]:
    """`chances` says, by row, how likely the other evidence makes it that the prompt needs a memory."""
    crowds = Counter(each.kind in GUESSES for each in candidates if not triggers.split_channel(each.text)[0])
    said = [key_words(part.query.text) for part in parts]
    meaning = _closeness(scopes, parts, embedder) if embedder and candidates else {}
    whole = " ".join(ends_of(prompt).lower().split())
    for trigger in candidates:
        channel, text = triggers.split_channel(trigger.text)
        wanted = trigger.words.split()
        if channel:  # it names an exact thing, to which nothing else is close
            quoted = f" {' '.join(text.lower().split())}" in f" {whole}"
            yield Fit(trigger, ALL_WORDS if quoted else -ENOUGH)
            continue
        share = max(_share(wanted, words) for words in said)
        if trigger.key in meaning:
            margin = meaning[trigger.key] + ALL_WORDS * share - ENOUGH
        else:
            margin = ALL_WORDS * (share - ENOUGH_WORDS)
        is_spelt_out = len(wanted) > 1 and any(words.issuperset(wanted) for words in said)
        if not is_spelt_out:
            margin -= _doubt(trigger, crowds[trigger.kind in GUESSES], chances.get(trigger.row, 0.0))
        yield Fit(trigger, margin)


def _doubt(trigger: Trigger, crowd: int, chance: float) -> float:
    """How much higher the bar is in a crowd. The other evidence for the memory takes it down again."""
    few = FEW_GUESSES if trigger.kind in GUESSES else FEW
    return CROWDING * math.log(max(crowd / few, 1)) * max(1 - chance / THRESHOLD, 0)


def _share(wanted: list[str], said: set[str]) -> float:
    if said.isdisjoint(wanted):
        return 0.0
    weights = {word: EVERYDAY_WEIGHT if is_everyday(word) else 1.0 for word in wanted}
    return sum(weights[word] for word in said.intersection(wanted)) / sum(weights.values())


def _closeness(scopes: Sequence[str], parts: list[Part], embedder: Embedder) -> dict[int, float]:
    """By each trigger's key, for the part of the prompt that suits it best."""
    calibration, collections = embedder.calibration, [triggers.FEED.collection(scope) for scope in scopes]
    best: dict[int, float] = {}
    # Less the average request, so that a trigger which is close to every prompt gains nothing by it.
    for vector in vectors_of(embedder.model, parts) - calibration.requests.mean(axis=0):
        keys, cosines = embedder.vectors.similarities(collections, vector)
        floor = sum(sorted(calibration.notes @ vector)[-NEAREST_UNRELATED:]) / NEAREST_UNRELATED
        scaled = (cosines - floor) / calibration.pair_spread
        for key, closeness in zip(keys.tolist(), scaled.tolist(), strict=True):
            best[key] = max(closeness, best.get(key, closeness))
    return best
