"""What is taken out of a turn before it is stored."""

from __future__ import annotations

import re

from memlib.base.text import FRAME_TAG, storable
from memlib.store.private_spans import without_private
from memlib.store.redactions import Redactor

MAX_TEXT_CHARACTERS = 100_000
MAX_INPUT_CHARACTERS = 20_000  # of a tool call
_SECRET_CHARACTERS = 8_000  # the longest that a cut could split, a private key
_INJECTED = rf"(?s)<{FRAME_TAG} note=.*?(?:</{FRAME_TAG}>|\Z)"


def _ends(text: str, limit: int, left_out: int = 0) -> str:
    half = min(limit, len(text)) // 2
    left_out += len(text) - 2 * half
    return f"{text[:half]}\n[... {left_out:,} characters left out ...]\n{text[len(text) - half :]}"


def clean(text: str, limit: int, redactor: Redactor) -> str:
    """Without private spans, mem's own injections and secrets, and cut to its two ends if it is over `limit`."""
    if "<" in text:
        text = without_private(text)
        if FRAME_TAG in text:
            text = re.sub(_INJECTED, "", text)
    # Secrets are looked for before the cut, so that none is left as an unrecognisable half.
    half = limit // 2
    head, tail = half + _SECRET_CHARACTERS, len(text) - half - _SECRET_CHARACTERS
    if len(text) > limit and "PRIVATE KEY" not in text:  # any other secret ends with its line
        head = min(head, text.find("\n", half) % (len(text) + 1))
        tail = max(tail, text.rfind("\n", 0, len(text) - half))
    skipped = max(tail - head, 0)
    text = redactor.redact(storable(f"{text[:head]}\n{text[tail:]}" if skipped else text))[0].strip()
    return _ends(text, limit, skipped) if skipped or len(text) > limit else text
