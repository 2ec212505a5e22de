"""Setting aside the evidence that may be chance. Follow-ups and wordy prompts meet a higher bar.

The weights were fitted on short opening requests, in which more words mean a clearer subject. In a long message, or
in talk about work under way, more words are more chances to share one by accident.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping

from memlib.recall.evidence import Evidence
from memlib.recall.prompts import is_everyday
from memlib.recall.relevance import chance_of

THRESHOLD = 0.7
CREDITED_TERMS = 4  # a part with more gains nothing by them
MIN_MEANING = 2.0  # standard deviations above the memories around it
MIN_SHARE = 0.4  # of the part's terms
MIN_RARE_WORDS = 1.75  # more than three words that no other memory has
LONG_QUOTATION = 3  # an error message, say
MIN_ECHOED_SHARE = 0.5  # of the terms of a part that repeats a short phrase
_STEM_LETTERS = 5


def beyond_coincidence(
    gathered: Iterable[Evidence], weights: Mapping[str, float], *, strictly: bool
) -> Iterator[Evidence]:
    return _over_the_higher_bar(gathered, weights) if strictly else map(_with_lone_word_discounted, gathered)


def _with_lone_word_discounted(evidence: Evidence) -> Evidence:
    """A clause that matches counts for more than a whole request, but not if all that it shares is one plain word."""
    if len(evidence.words) == 1 and not evidence.signals["name"]:
        return evidence._replace(signals=evidence.signals | {"fragment": 0.0})
    return evidence


def _over_the_higher_bar(gathered: Iterable[Evidence], weights: Mapping[str, float]) -> Iterator[Evidence]:
    for each in gathered:
        length = min(each.signals["length"], math.log(CREDITED_TERMS))
        plain = each._replace(signals=each.signals | {"length": length, "fragment": 0.0})
        if chance_of(plain, weights) >= THRESHOLD and _is_borne_out(each, has_model="meaning" in weights):
            yield plain


def _is_borne_out(evidence: Evidence, *, has_model: bool) -> bool:
    """The prompt quotes the memory; or the memory is the best for a part of it, by several words and by meaning."""
    signals = evidence.signals
    share = len(evidence.words) / round(math.exp(signals["length"]))
    if signals["quoted"] >= LONG_QUOTATION or (signals["quoted"] and share >= MIN_ECHOED_SHARE):
        return True
    if signals["behind"] or (has_model and signals["meaning"] < MIN_MEANING):
        return False
    return _telling_words(evidence.words) > 1 and (
        share >= MIN_SHARE or signals["rare words"] >= MIN_RARE_WORDS
    )


def _telling_words(words: list[str]) -> int:
    """Forms of one word count once, and a path counts only by its words."""
    return len({word[:_STEM_LETTERS] for word in words if word[1:].isalnum() and not is_everyday(word)})
