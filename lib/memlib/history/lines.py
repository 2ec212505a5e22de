"""Changed lines, in any language: a mark by which each is known again, and the definitions that they lie in."""

from __future__ import annotations

import re
import zlib
from array import array
from collections.abc import Iterable

MAX_MARKS = 200  # for one side of one file's change
MIN_TELLING_CHARACTERS = 6  # a line such as `}` or `else:` could have come from any edit
_NOT_TELLING = ("//", "#", "/*", "*", "--", "import ", "from ", "use ", "using ")  # comments and imports

_MODIFIERS = (
    r"(export|default|pub(\([a-z]+\))?|public|private|protected|internal|static|final|abstract|async|unsafe)"
)
_KEYWORDS = "def|class|fn|func|fun|function|interface|struct|enum|trait|type|module|object|sub"
_STATEMENTS = "if|else|for|foreach|while|switch|catch|return|with|try|do|await|new|defer|go|elif|match"
# Each finds a line that starts a definition, and has its name as the last group. Both git and Python read them.
_DEFINITIONS = (
    rf"^[ \t]*({_MODIFIERS} +)*({_KEYWORDS})[ *]+(\([^)]*\) *)?(self\.)?([A-Za-z_$][A-Za-z0-9_$]*)",
    r"^(export +)?((const|let|var) +)?([A-Za-z_$][A-Za-z0-9_$]*) *(:[^=]*)?=",
    r"^[ \t]*([A-Za-z_][^ =(]* +)*[*&]*([A-Za-z_$][A-Za-z0-9_$]*)\([^;=]*\)[^;=(]*\{ *$",
    rf"^([ \t]*{_MODIFIERS} |[a-z])[^;=(]*[ *&]([A-Za-z_][A-Za-z0-9_]*)\([^;]*\)$",  # its brace is on the next line
)
_NO_DEFINITION = rf"^[ \t]*({_STATEMENTS})[ (]"
# For git's `xfuncname`, so that each hunk is headed by the definition above it, with its indentation.
HUNK_HEADINGS = "\n".join(
    [
        f"!{_NO_DEFINITION}",
        *(f"^({each[1:]})" if each.endswith("$") else f"^({each[1:]}.*)" for each in _DEFINITIONS),
    ]
)
HUNK_HEADINGS = HUNK_HEADINGS.replace(r"\t", "\t")
_LONGEST_DEFINITION = 200


def marks_of(lines: Iterable[str]) -> set[int]:
    """Of the lines of code that say something, without what a formatter may change."""
    marks = set()
    for line in lines:
        bare = line.replace(" ", "").replace("\t", "").replace("\r", "").replace("'", '"').rstrip(",;")
        if len(bare) >= MIN_TELLING_CHARACTERS and not line.lstrip().startswith(_NOT_TELLING):
            marks.add(zlib.crc32(bare.encode(errors="replace")))
    return marks


def packed(marks: set[int]) -> bytes:
    return array("I", sorted(marks)[:MAX_MARKS]).tobytes()


def unpacked(stored: bytes) -> set[int]:
    return set(array("I", stored))


def defined_name(line: str) -> str | None:
    line = line[:_LONGEST_DEFINITION].rstrip()
    if match := next(filter(None, (re.match(pattern, line) for pattern in _DEFINITIONS)), None):
        name = next(group for group in reversed(match.groups()) if group and not group.startswith(":"))
        return None if re.match(_NO_DEFINITION, line) else name
    return None


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


class Change:
    """What was done to one file."""

    def __init__(self) -> None:
        self._old: set[int] = set()
        self._new: set[int] = set()
        self.names: set[str] = set()

    @property
    def added(self) -> set[int]:
        return self._new - self._old

    @property
    def removed(self) -> set[int]:
        return self._old - self._new

    def replace(self, old: list[str], new: list[str], heading: str = "") -> None:
        """`heading` is the nearest line above them that starts a definition, if that is known."""
        self._old |= marks_of(old)
        self._new |= marks_of(new)
        for side, other in ((old, set(new)), (new, set(old))):
            name, depth = defined_name(heading), _depth(heading)
            for line in (each for each in side if each.strip(" \t\r{")):
                if not name or _depth(line) <= depth:
                    name, depth = defined_name(line), _depth(line)
                if name and line not in other:
                    self.names.add(name)
