"""Reading TOML."""

from __future__ import annotations

import re

from memlib.base.record import Json

MAX_KEY_PARTS = 50  # tomllib takes time and memory by the square of their number
_KEY_PART = r"""\.[ \t]*+(?:[A-Za-z0-9_-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""


def load_toml(text: str) -> Json:
    """`tomllib.loads`, but a ValueError for a key that would exhaust it."""
    import tomllib  # most hooks find no file to read

    if text.count(".") >= MAX_KEY_PARTS and (key := re.search(f"(?:{_KEY_PART}){{{MAX_KEY_PARTS}}}", text)):
        line = text.count("\n", 0, key.start()) + 1
        raise ValueError(f"a key is nested too deeply (at line {line})")
    return tomllib.loads(text)
