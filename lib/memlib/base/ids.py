"""Random ids, and keys made from text."""

from __future__ import annotations

import os

_LETTERS = "abcdefghjkmnpqrstvwxyz"
_ALPHABET = "0123456789" + _LETTERS


def new_id() -> str:
    """Ten characters, about 49 random bits. A letter comes first, so no client takes it for a number."""
    first, *rest = os.urandom(10)
    return _LETTERS[first % len(_LETTERS)] + "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in rest)


def text_key(text: str) -> int:
    """A 64-bit hash that ignores how the text is spaced. It keys vectors and finds repeats."""
    from memlib.base.hashing import blake2b

    digest = blake2b(" ".join(text.split()).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)
