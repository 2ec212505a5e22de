"""The evidence that a prompt needs a memory, as numbers that mean the same in any store and under any model."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from memlib.recall.prompts import Part, ends_of, is_everyday, manner_of
from memlib.search.corpus import Corpus
from memlib.search.fusion import best
from memlib.search.query import STOP_WORDS
from memlib.search.words import TermMatch, WordMatches, match_words

if TYPE_CHECKING:
    from memlib.embed.embedder import Embedder
    from memlib.embed.model import Floats, Model

CANDIDATES = 4  # for each part of the prompt
NEIGHBOURHOOD = slice(5, 20)  # by rank: near enough to share the topic, too far to be the answer
SHARE_TO_SPREADS = 4.0  # having all of the words counts as this many standard deviations of meaning
NAME_TO_SPREADS = 2.0
SMALL_STORE_PADDING = 60  # so that in a store of three, not every word looks common
LARGE_STORE = 150  # beyond which more memories raise the bar no further
STORE_SIZE_PADDING = 10  # so that the first few memories do not each move the bar
SMOOTHING = 0.5  # added to a word's count, as in BM25
MAX_QUOTED_WORDS = 5
_READ_CHARACTERS = 4_000


class Evidence(NamedTuple):
    row: int
    words: list[str]
    signals: dict[str, float]


class _Closeness(NamedTuple):
    """In standard deviations above the prompt's similarity to unrelated notes."""

    by_row: dict[int, float]
    neighbourhood: float
    best_unrelated: float


def gather(corpus: Corpus, prompt: str, parts: list[Part], embedder: Embedder | None) -> Iterator[Evidence]:
    runs, manner = _runs_in(ends_of(prompt)), manner_of(prompt)
    with _embedding_meanwhile(embedder, parts):
        matched = [match_words(corpus, part.query) for part in parts]
    for index, (part, words) in enumerate(zip(parts, matched, strict=True)):
        attainable = words.attainable
        share = {row: score / attainable for row, score in words.scores.items()}
        rows = best(share, NEIGHBOURHOOD.stop)
        close = (
            _closeness(corpus, vectors_of(embedder.model, parts)[index], rows, embedder)
            if embedder
            else _Closeness({}, 0.0, 0.0)
        )
        fit = {
            row: close.by_row.get(row, 0) + SHARE_TO_SPREADS * share.get(row, 0)
            for row in {*rows, *close.by_row}
        }
        names = _names_held(words)
        fit |= {row: fit[row] + NAME_TO_SPREADS * names[row] for row in fit.keys() & names.keys()}
        ranked = best(fit, CANDIDATES)
        texts = dict(corpus.look_up(f"n, substr(text, 1, {_READ_CHARACTERS})", "n", ranked))
        about_prompt = (
            _prompt_signals(part, words)
            | manner
            | {"pasted line": manner["has pasted text"] if part.is_fragment else 0.0}
        )
        for row in ranked:
            rival = max([close.best_unrelated, *(fit[other] for other in ranked if other != row)])
            signals = {
                "meaning": close.by_row.get(row, 0) - close.neighbourhood,
                "lead": max(fit[row] - rival, 0),
                "behind": fit[ranked[0]] - fit[row],
                "name": names.get(row, 0.0),
                "quoted": _longest_quotation(texts.get(row, ""), runs),
            }
            yield Evidence(
                row, words.words_in(row), signals | _word_signals(words, row, ranked[0]) | about_prompt
            )


def vectors_of(model: Model, parts: list[Part]) -> Floats:
    """One run of the model serves every part, and both memories and triggers."""
    return _vectors(model, *(part.query.spoken for part in parts))


@lru_cache(maxsize=1)
def _vectors(model: Model, *texts: str) -> Floats:
    return model.embed_queries(texts)


@contextmanager
def _embedding_meanwhile(embedder: Embedder | None, parts: list[Part]) -> Iterator[None]:
    """The model leaves Python's lock free, so a second core can run it while words are looked up."""
    if not embedder:
        yield
        return
    import threading

    def embed() -> None:
        with suppress(Exception):  # whoever needs the vectors meets it again
            vectors_of(embedder.model, parts)

    thread = threading.Thread(target=embed)
    thread.start()
    try:
        yield
    finally:
        thread.join()


def _closeness(corpus: Corpus, vector: Floats, rows: list[int], embedder: Embedder) -> _Closeness:
    from memlib.search.meaning import Meaning

    calibration = embedder.calibration
    meaning = Meaning(corpus, embedder, vector)
    nearest = meaning.nearest(NEIGHBOURHOOD.stop)
    unrelated = (calibration.notes @ vector - calibration.note_bias).tolist()
    floor = sum(unrelated) / len(unrelated)

    def scaled(cosine: float) -> float:
        return float(cosine - floor) / calibration.pair_spread

    # The unrelated notes fill the neighbourhood in a store that is too small to have one.
    around = sorted([*nearest.values(), *unrelated], reverse=True)[NEIGHBOURHOOD]
    by_row = {row: scaled(cosine) for row, cosine in (nearest | meaning.of(rows)).items()}
    return _Closeness(by_row, scaled(sum(around) / len(around)), scaled(max(unrelated)))


def _telling(match: TermMatch) -> float:
    return 0.0 if is_everyday(match.term.text) else match.term.weight


def _prompt_signals(part: Part, words: WordMatches) -> dict[str, float]:
    unknown = sum(_telling(match) for match in words.terms if not match.frequency)
    return {
        "length": math.log(len(words.terms)),
        "unknown words": math.sqrt(unknown),
        "fragment": float(part.is_fragment),
        "store size": math.log(min(words.size, LARGE_STORE) + STORE_SIZE_PADDING),
    }


def _word_signals(words: WordMatches, row: int, leader: int) -> dict[str, float]:
    size = words.size + SMALL_STORE_PADDING

    def rarity(match: TermMatch) -> float:
        """1 for a word that one memory has."""
        return math.log(size / (match.frequency + SMOOTHING)) / math.log(size / (1 + SMOOTHING))

    shared = [match for match in words.terms if row in match.strengths]
    unanswered = [match for match in shared if leader not in match.strengths]
    return {
        "two words": float(sum(_telling(match) > 0 for match in shared) > 1),
        "rare words": math.sqrt(sum(_telling(match) * rarity(match) for match in shared)),
        "other words": math.sqrt(sum(_telling(match) * rarity(match) for match in unanswered)),
    }


def _names_held(words: WordMatches) -> dict[int, float]:
    """1 for a row that alone has an identifier or a path from the prompt; less if it is one of several."""
    commonest_first = [match for match in reversed(words.terms) if match.term.is_name]
    return {row: 1 / match.frequency for match in commonest_first for row in match.strengths}


def _spoken_words(text: str) -> list[str]:
    """A path or a dotted name is one word here."""
    return re.findall(r"\w+(?:[./-]\w+)*", text.lower())


def _runs_in(text: str) -> set[tuple[str, ...]]:
    """Each run of three words."""
    words = _spoken_words(text)
    return set(zip(words, words[1:], words[2:], strict=False))


def _longest_quotation(text: str, runs: set[tuple[str, ...]]) -> float:
    """How many telling words, beyond one, are in the longest passage that the prompt repeats: an error message, say."""
    words = _spoken_words(text)
    longest = start = 0
    for index in range(len(words) - 2):
        if tuple(words[index : index + 3]) not in runs:
            start = index + 1
        else:
            longest = max(longest, len({word for word in words[start : index + 3] if word not in STOP_WORDS}))
    return float(max(min(longest, MAX_QUOTED_WORDS) - 1, 0))
