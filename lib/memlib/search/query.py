"""Turning any string into search terms. No part of it is ever read as FTS5 syntax."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from memlib.base.text import storable
from memlib.search import terms
from memlib.search.terms import WORD, fold

MAX_QUERY_CHARACTERS = 4_000
MAX_TERMS = 48
PART_WEIGHT = 0.5  # of one word of a name such as getUserById, or of a compound as a phrase
# Devanagari and Tamil. SQLite splits their words at each vowel sign, so a word is looked for as a phrase.
_WITH_VOWEL_SIGNS = "([\u0900-\u0963\u0b80-\u0bd7]+)"

STOP_WORDS = frozenset(
    """a about after again all also am an and any are aren as at be because been before being between both but by
    can could couldn d did didn do does doesn doing don each few for from had has have having he her here hers him
    his how i if in into is isn it its just ll m me more most my no nor not of on once only or other our ours re s
    same she should shouldn so some such t than that the their theirs them then there these they this those through
    to too until us ve very was wasn we were what when where which while who whom whose why will with won would
    wouldn you your yours""".split()
)


class Term(NamedTuple):
    text: str  # folded; several words make a phrase
    weight: float = 1.0
    prefix: bool = False
    is_name: bool = False  # spelt like an identifier, a path or a ticket
    spelling: str = ""  # as it was written, if folding took accents off
    stems: tuple[str, ...] = ()  # the terms under which an index has its other forms

    @property
    def expression(self) -> str:
        phrase = '"' + self.text.replace('"', '""') + '"'
        if self.stems:
            return "(" + " OR ".join([phrase, *(f'"{stem}"' for stem in self.stems)]) + ")"
        return phrase + "*" if self.prefix else phrase


class Query(NamedTuple):
    text: str
    terms: list[Term]

    @property
    def spoken(self) -> str:
        """The text for a model, which folds case and so cannot see the words in a camelCase name."""
        return re.sub("(?<=[a-z]{2})(?=[A-Z][a-z])", " ", self.text)


def parse_query(text: str) -> Query:
    text = " ".join(storable(text[:MAX_QUERY_CHARACTERS]).split())
    found: dict[str, Term] = {}
    for term in _terms(unicodedata.normalize("NFKC", text)):
        if term.text and (term.text not in found or term.weight > found[term.text].weight):
            found[term.text] = term
    meaningful = [term for term in found.values() if term.text not in STOP_WORDS]
    return Query(text, (meaningful or list(found.values()))[:MAX_TERMS])


def _terms(text: str) -> Iterator[Term]:
    if not text.isascii():
        pieces = re.split(terms.UNSPACED, text)
        for run in pieces[1::2]:
            yield from map(Term, terms.pairs(run)) if len(run) > 1 else [Term(run, prefix=True)]
        pieces = re.split(_WITH_VOWEL_SIGNS, " ".join(pieces[::2]))
        yield from map(Term, pieces[1::2])
        text = " ".join(pieces[::2])
    if "++" in text or "#" in text:
        yield from (Term(terms.symbolic_term(name)) for name in re.findall(terms.SYMBOLIC, text))
        text = re.sub(terms.SYMBOLIC, " ", text)
    for compound in re.findall(r"\w+(?:[-./:\\]+\w+)*", text):
        names = re.findall(r"\w+", compound)
        for name in names:
            yield from _name_terms(name)
        if len(names) > 1:
            yield Term(" ".join(WORD.findall(fold(compound))), PART_WEIGHT, is_name=True)


def _name_terms(name: str) -> Iterator[Term]:
    parts = [part for word in WORD.findall(name) for part in terms.name_parts(word)]
    if name.isalpha() and not name.isascii():
        yield Term(fold(name), spelling=name)
    elif len(parts) < 2 or name[0].isdigit():
        yield from map(Term, WORD.findall(fold(name)))
    else:
        yield Term("".join(parts), is_name=True)
        yield from (Term(part, PART_WEIGHT) for part in parts)


def one_edit_away(word: str) -> list[str]:
    """Every spelling that a slip of one key would turn into `word`."""
    letters = "abcdefghijklmnopqrstuvwxyz"
    spellings = []
    for cut in range(len(word) + 1):
        head, tail = word[:cut], word[cut:]
        spellings += [head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]]
        spellings += [head + letter + rest for letter in letters for rest in (tail, tail[1:])]
    return [spelling for spelling in dict.fromkeys(spellings) if spelling != word]
