"""Letters without their case and accents."""

from __future__ import annotations

import re
import unicodedata

# Unicode does not take these for a letter with an accent, but people who lack the key do.
_PLAIN = str.maketrans(dict(zip("ıłøđðħŧŋ", "iloddhtn", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"})


def fold(word: str) -> str:
    """Without case, accents or variant widths."""
    if word.isascii():
        return word.lower()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word))
    return unicodedata.normalize("NFC", bare).casefold().translate(_PLAIN)
