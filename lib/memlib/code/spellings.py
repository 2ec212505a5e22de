"""The other ways in which people write the name of a definition."""

from __future__ import annotations

import re

# Terraform's blocks are named as they are referred to, which is not always how they are declared.
_DECLARED_AS = {"resource": "", "variable": "var.", "locals": "local."}


def as_symbol(target: str) -> str:
    """A link to a heading, as in `README.md#usage`, with `::` after the path."""
    return re.sub(r"(?i)^([^:#]*\.(?:mdx?|markdown))#", r"\1::", target)


def dotted(name: str) -> str:
    """`Shop::Cart#total`, `Cart:total`, `App\\Cart`, `total/1`, `add(_:to:)` and `resource "a" "logs"`."""
    name = re.sub(
        r"(?:/\d+|\((?:\w+:)*\))$", "", name.replace('" "', ".").replace(' "', ".").replace('"', "")
    )
    name = re.sub(r"::?|#(?!\d)|\\", ".", name).strip(".")
    first, _, rest = name.partition(".")
    return _DECLARED_AS[first] + rest if rest and first in _DECLARED_AS else name


def is_heading(written: str, name: str) -> bool:
    """Whatever the case and the marks, so that `## Getting started` and the link `#getting-started` will do."""
    wanted = _letters(written)
    starts = [0, *(dot.end() for dot in re.finditer(r"(?<!\d)\.|\.(?!\d)", name))]  # not within `3.11`
    return bool(wanted) and any(_letters(name[start:]) == wanted for start in starts)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
