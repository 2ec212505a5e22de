"""Blanks what only the preprocessor could make sense of, so that it does not derail the grammar of C or C++."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

_TEXT = rb"""(?s)//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n]){1,4}'"""
_DIRECTIVE = rb"(?m)^[ \t]*#[ \t]*(\w*)(?:.*\\\n)*.*"
# Macros that stand where the grammar allows no word, known by their place or by their usual names.
_ANNOTATION = rb"""(?mx)
    \b(?:class|struct)[ ]+ ([A-Z][A-Z0-9_]+(?:\([^()\n]*\))?) (?=[ ]+(?!final\b)\w+\s*(?:final\s*)?(?:\{|:[^:]))
  | \b( [A-Z0-9_]*(?:API|EXPORT|INLINE|EXTERN|CONSTEXPR|NODISCARD)[0-9_]*(?=\s+[A-Za-z_~:][\w:]*[\s*&<(])
      | [A-Z0-9_]*(?:(?:BEGIN|END)_(?:NAMESPACE|DECLS)|NAMESPACE_(?:BEGIN|END)|Q_OBJECT)(?=[ \t]*$)
      | [A-Z0-9_]*(?:GUARDED_BY|LOCKS?_(?:REQUIRED|EXCLUDED|FUNCTION))_?\([^()\n]*\)
      | [A-Z0-9_]*(?:NOEXCEPT|NO_?RETURN|USE_RESULT|UNUSED_RESULT)_?\b(?!\() )
  | ^([A-Z][A-Z0-9_]+\([^(){};]*\)) (?=[ \t]*\n\s*[\w}])  # a line of its own, without a semicolon
  | \bnew[ ]+[\w:]+[ ]*(\*+)(?=[ ]*\[)  # no macro, but the grammar misreads `new A*[n]`
"""
_MAX_NESTING = 16  # of conditionals that are examined


def _blank(data: bytearray, start: int, end: int) -> None:
    data[start:end] = b" " * (end - start)


def prepare(data: bytes) -> bytes:
    code = bytearray(re.sub(_TEXT, lambda text: re.sub(rb"[^\n]", b" ", text[0]), data))
    directives = [(found[1], *found.span()) for found in re.finditer(_DIRECTIVE, bytes(code))]
    for _, start, end in directives:
        _blank(code, start, end)
    prepared = bytearray(data)
    # The grammar would search to the end of the file anew for each opening in an unclosed comment.
    for found in re.finditer(_TEXT, data):
        if found[0].startswith(b"/*") and not found[0].endswith(b"*/"):
            _blank(prepared, *found.span())
    for found in re.finditer(_ANNOTATION, bytes(code)):
        for text in (code, prepared):
            _blank(text, *found.span(found.lastindex or 0))
    for lines in _conditionals(directives):
        if not all(stands_alone(code[first[1] : second[0]]) for first, second in pairwise(lines)):
            # Only the first branch is read, as if its condition held.
            for start, end in (lines[0], (lines[1][0], lines[-1][1])):
                _blank(code, start, end)
                _blank(prepared, start, end)
    return bytes(prepared)


def _conditionals(directives: list[tuple[bytes, int, int]]) -> Iterator[list[tuple[int, int]]]:
    """The spans of each one's directives, from `#if` to `#endif`; inner ones first."""
    unclosed: list[list[tuple[int, int]]] = []
    for word, start, end in directives:
        if word.startswith(b"if"):
            unclosed.append([(start, end)])
        elif unclosed and word.startswith((b"el", b"endif")):
            unclosed[-1].append((start, end))
            if word == b"endif" and (lines := unclosed.pop()) and len(unclosed) < _MAX_NESTING:
                yield lines


def stands_alone(branch: bytes | bytearray) -> bool:
    """It holds whole statements or declarations, which is all that the grammar expects of a branch."""
    text = branch.strip()
    is_balanced = text.count(b"{") == text.count(b"}") and text.count(b"(") == text.count(b")")
    is_continuation = re.match(rb"[}:,]|else\b|catch\b", text)
    return not text or (is_balanced and text.endswith((b";", b"}")) and not is_continuation)
