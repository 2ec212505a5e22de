"""Stems of words in other languages than English, which SQLite stems by itself.

A text's stems are indexed beside it, each with its language's code, and with one term that names the language.
A query is too short to tell its language, so it is stemmed in each one that the index names.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from functools import cache

from memlib.search.languages import BY_SCRIPT, ENGLISH, LANGUAGES
from memlib.search.letters import fold

SAMPLE_CHARACTERS = 1_000  # from which a text's language is told
MAX_LANGUAGES = 3  # of a text in Latin letters, if its signs fit several equally
_WORD_LENGTHS = range(3, 41)
_MARKS = "[\u064b-\u065f\u05b0-\u05c7\u0900-\u0903\u093a-\u094f\u0962\u0963\u0b82\u0bbe-\u0bcd\u0bd7]"
_WORD = rf"[^\W\d_](?:[^\W\d_]|{_MARKS})*"
_LAST_LATIN = "\u024f"


def language_term(code: str) -> str:
    return f"stemmed0{code}"


def stem_terms(text: str) -> list[str]:
    """For the index. English text has none."""
    latin = _latin_languages(text[:SAMPLE_CHARACTERS])
    if not latin and (text.isascii() or not re.search("[\u0370-\u0bff]", text)):
        return []
    by_language: dict[str, list[str]] = {}
    for word in dict.fromkeys(re.findall(_WORD, _lower(text))):
        if len(word) in _WORD_LENGTHS:
            for code in latin if word[0] <= _LAST_LATIN else _languages_of_script(word):
                by_language.setdefault(code, []).append(word)
    terms = []
    for code, words in by_language.items():
        terms.append(language_term(code))
        terms += [_term(stem, code) for stem in dict.fromkeys(_stems(words, code))]
    return terms


def query_stems(word: str, codes: list[str]) -> list[str]:
    """The terms under which other forms of the word may be indexed, in these languages."""
    word = _lower(word)
    if len(word) not in _WORD_LENGTHS or not re.fullmatch(_WORD, word):
        return []
    if word[0] <= _LAST_LATIN:
        fitting = [code for code in codes if LANGUAGES[code].words]
    else:
        fitting = [code for code in codes if code in _languages_of_script(word)]
    # A stemmer may cut too much off a word that is a stem already.
    return [_term(stem, code) for code in fitting for stem in dict.fromkeys([*_stems([word], code), word])]


def _lower(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text).replace("İ", "i").lower()


def _term(stem: str, code: str) -> str:
    """SQLite would split it at a vowel sign."""
    return f"{''.join(filter(str.isalpha, fold(stem)))}0{code}"


def _stems(words: list[str], code: str) -> list[str]:
    import Stemmer

    name = LANGUAGES[code].name
    if name not in Stemmer.algorithms():  # each release of Snowball adds languages
        return words
    # A stemmer must not be shared between threads, and one without a cache takes microseconds to make.
    stems: list[str] = Stemmer.Stemmer(name, 0).stemWords(words)
    return stems


def _languages_of_script(word: str) -> tuple[str, ...]:
    return next((codes for (first, last), codes in BY_SCRIPT.items() if first <= word[0] <= last), ())


@cache
def _signs() -> dict[str, list[str]]:
    """The languages that a word or a letter points to."""
    signs: dict[str, list[str]] = {}
    for code, language in LANGUAGES.items():
        for sign in [*language.words.split(), *language.letters]:
            signs.setdefault(sign, []).append(code)
    return signs


def _latin_languages(sample: str) -> list[str]:
    """Those whose small words and own letters it has most of, if that is more than it has of English."""
    sample, signs = _lower(sample), _signs()
    words = sample.split()
    found = signs.keys() & words
    if not sample.isascii():
        found |= signs.keys() & set(sample)
    if not found:
        return []
    counts = Counter(code for sign in found for code in signs[sign])
    most = max(counts.values())
    is_prose = all(word.rstrip(".,:;!?").isalpha() for word in words)
    if most <= len(ENGLISH.intersection(words)) or (most == 1 and not is_prose):
        return []
    return [code for code in LANGUAGES if counts[code] == most][:MAX_LANGUAGES]
