"""The words by which a trigger is matched. No model or index is needed."""

from __future__ import annotations

import re
from functools import lru_cache

from memlib.search import terms
from memlib.search.query import STOP_WORDS

READ_CHARACTERS = 4_000
# How triggers are phrased, whatever their subject.
_FILLER = """whenever user users ask asks asked asking want wants wanted request requests requested please
    file files code command commands something anything new see seeing get gets getting use uses using
    work working make making run runs running execute executing edit edits editing write writes writing
    change changes changing modify modifying touch touching add adds adding under says saying"""
_IGNORED = STOP_WORDS | frozenset(_FILLER.split())
_ENDINGS = "ments ment ions ion ures ure ings ing ies ied ed es s e".split()
_MIN_STEM = 3


@lru_cache(maxsize=4_096)
def stem(word: str) -> str:
    """`migrate`, `migrating` and `migrations` have one stem."""
    for ending in _ENDINGS if word.isalpha() else ():
        least = _MIN_STEM + ending.startswith(("ment", "ion", "ure"))
        if word.endswith(ending) and len(word) - len(ending) >= least:
            word = word.removesuffix(ending)
            break
    return word[:-1] if len(word) > _MIN_STEM and word.isalpha() and word[-1] in (word[-2], "y") else word


def key_words(text: str) -> set[str]:
    text = text[:READ_CHARACTERS]
    pairs: list[str] = []
    if not text.isascii():
        pieces = re.split(terms.UNSPACED, text)
        pairs, text = [pair for run in pieces[1::2] for pair in terms.pairs(run)], " ".join(pieces[::2])
    words = terms.WORD.findall(terms.fold(text))
    return {*pairs, *(stem(word) for word in words if word not in _IGNORED)}


def situation_words(text: str) -> set[str]:
    """Like `key_words`, but a path is one word, so that two files of one folder are not one situation."""
    paths = r"[\w.-]{0,200}\w[./]\w[\w./-]*"
    text = text[:READ_CHARACTERS]
    return {path.lower() for path in re.findall(paths, text)} | key_words(re.sub(paths, " ", text))
