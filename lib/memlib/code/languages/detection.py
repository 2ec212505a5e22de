"""Which language a file is in."""

from __future__ import annotations

import os

from memlib.code import languages


def language_of(path: str) -> str | None:
    language = languages.by_extension().get(os.path.splitext(path)[1].lower())
    return language.name if language else None
