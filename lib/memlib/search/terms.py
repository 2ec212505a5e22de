"""The words that SQLite's tokenizer cannot see by itself.

SQLite splits at punctuation, folds case and accents, and stems. Beside each text, mem indexes the
parts of camelCase names, the joined form of snake_case ones, names such as C++, the character
pairs of scripts that are written without spaces, and the stems of other languages than English.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from memlib.search.letters import fold as fold

WORD = re.compile(r"[^\W_]+")
SYMBOLIC = r"\b[A-Za-z]{1,20}(?:\+\+|#)(?![A-Za-z_])"
# Thai and Lao, Myanmar, Khmer, kana, Han and Hangul. Compiled on first use, as wide ranges are slow to.
UNSPACED = "([\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3]+)"
ANY_STEMS = "stemmed0"  # indexed with each text that has stems
_HUMP = r"[A-Z]+s?(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+"
_NAME = r"(?a)\b[A-Za-z0-9]++(?:_++[A-Za-z0-9]++)+|\b_*+[A-Za-z][a-z0-9]*+[A-Z]\w*+"
_MAX_NAME_LENGTH = 60  # longer is encoded data, not a name
_ONLY_NAME_BYTES = bytes(byte if bytes([byte]).isalnum() or byte in b"_+#" else 32 for byte in range(256))


def name_parts(name: str) -> list[str]:
    """`getHTTPResponse` and `get_http_response` both give get, http, response."""
    if not name.isascii() or (name.isalpha() and name[1:] == name[1:].lower()):
        return [fold(name)]
    return [part.lower() for part in re.findall(_HUMP, name)]


def symbolic_term(name: str) -> str:
    return name.lower().replace("+", "plus").replace("#", "sharp")


def pairs(run: str) -> list[str]:
    return [run[index : index + 2] for index in range(len(run) - 1)]


def extra_terms(text: str) -> str:
    return " ".join([*_name_terms(text), *terms_beyond_ascii(text), *_stem_terms(text)])


def _stem_terms(text: str) -> list[str]:
    from memlib.search.stems import stem_terms

    stems = stem_terms(text)
    return [ANY_STEMS, *stems] if stems else []


def _name_terms(text: str) -> list[str]:
    terms: list[str] = []
    unusual = " ".join([word for word in text.split() if "_" in word or not word[1:].islower()])
    for name in dict.fromkeys(re.findall(_NAME, unusual)):
        if len(name) > _MAX_NAME_LENGTH:
            continue
        parts = name_parts(name)
        if "_" in name:
            terms.append("".join(parts))
        if len(parts) > len(WORD.findall(name)):
            terms += parts
    if "++" in text or "#" in text:
        terms += map(symbolic_term, re.findall(SYMBOLIC, text, re.ASCII))
    return terms


def extra_terms_of_code(text: str) -> str:
    """Like `extra_terms`, and several times faster on text that repeats its names."""
    words = dict.fromkeys(text.encode().translate(_ONLY_NAME_BYTES).split())
    stems = [] if text.isascii() else _stem_terms(text)  # short names pass for another language's words
    return " ".join([*filter(None, map(_terms_of_word, words)), *terms_beyond_ascii(text), *stems])


@lru_cache(maxsize=50_000)
def _terms_of_word(word: bytes) -> str:
    if word.isalnum() and (word.isdigit() or word[1:].islower() or len(word) == 1):
        return ""
    if (
        word.islower()
        and len(word) <= _MAX_NAME_LENGTH
        and all(map(bytes.isalpha, parts := word.split(b"_")))
    ):
        return b"".join(parts).decode()
    if word.isalpha():
        humps = name_parts(word.decode())
        return " ".join(humps) if len(humps) > 1 and len(word) <= _MAX_NAME_LENGTH else ""
    return " ".join(_name_terms(word.decode()))


def terms_beyond_ascii(text: str) -> list[str]:
    if text.isascii():
        return []
    original = " ".join([word for word in text.split() if not word.isascii()])
    pieces = re.split(UNSPACED, unicodedata.normalize("NFKC", original))
    # A run's last character stands alone too, so that a one-character query finds it as a prefix.
    terms = [term for run in pieces[1::2] for term in [*pairs(run), run[-1]]]
    indexed = set(WORD.findall(original.lower()))
    return terms + [word for word in WORD.findall(fold(" ".join(pieces[::2]))) if word not in indexed]
