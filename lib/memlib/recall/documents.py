"""A Markdown document in a prompt, such as a plan. Its steps and checklists touch on much that it is not about."""

from __future__ import annotations

import re
from typing import NamedTuple

_HEADING = r"#{1,6} +\S"
_CODE_BLOCK = r"(?ms)^ *```.*?(?:^ *```|\Z)"


class Outline(NamedTuple):
    before: str  # the first line, unless it is the title
    title: str
    opening: str  # the first paragraph
    after: str  # a question in the last line


def outline_of(text: str) -> Outline | None:
    """None unless it has a title and a section. The `#` of a comment in a pasted script makes no section."""
    if "## " not in text:
        return None
    lines = [line.rstrip() for line in re.sub(_CODE_BLOCK, "", text).strip().splitlines()]
    headings = [index for index, line in enumerate(lines) if re.match(_HEADING, line)]
    if not any(lines[index].startswith("##") for index in headings[1:]):
        return None
    first = headings[0]
    body = "\n".join("" if index in headings else lines[index] for index in range(first, len(lines)))
    return Outline(
        before=lines[0] if first else "",
        title=lines[first].lstrip("# "),
        opening=body.strip().partition("\n\n")[0],
        after=lines[-1] if lines[-1].endswith("?") else "",
    )
