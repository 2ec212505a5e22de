"""The bash grammar: loaded cheaply, run within a time limit, and steered round its known faults."""

from __future__ import annotations

import re
import time
from itertools import pairwise

from tree_sitter import Node, Parser

from memlib.base.grammars import grammar_of

_CHUNK = 512
_MAX_MENDS = 8
_MAX_PIPES = 3000  # an unfinished pipeline takes memory by the square of its length
# The grammar's scanner keeps open here-documents in 1,024 bytes, and aborts the process just past that.
_HERE_DOCUMENT = r"""(?s)(?<!<)<<(?!<)-?\s*('[^'\r\n]*|"[^"\r\n]*|(?:\\.|\S)*)"""
_SCANNER_BYTES = 1000


class TooComplexError(Exception):
    """A script is past a limit of size, depth or time."""


def syntax_tree(script: str, deadline: float) -> tuple[str, Node]:
    """The script, perhaps with separators added or changed, and its tree, whose byte offsets index that text."""
    for _ in range(_MAX_MENDS):
        root = _parse(script, deadline)
        if root.has_error and (chained := _chained_after_documents(script)) != script:
            mended = _parse(chained, deadline)
            script, root = (script, root) if mended.has_error else (chained, mended)
        ends = _missed_line_ends(script, root) if "\n" in script else []
        if not ends:
            return script, root
        script = ";".join(script[start:end] for start, end in pairwise([0, *ends, len(script)]))
    raise TooComplexError


def _parse(script: str, deadline: float) -> Node:
    # Only ASCII is syntax, and the scanner is not safe with all of Unicode.
    source = script if script.isascii() else re.sub(r"[^\x00-\x7f]", "x", script)
    if _is_too_much(source) and _is_too_much(source := _with_plain_documents(source, deadline)):
        raise TooComplexError
    data = source.replace("\0", "x").encode()

    def read(offset: int, _point: object) -> bytes:
        return data[offset : offset + _CHUNK] if time.thread_time() < deadline else b""

    root = Parser(grammar_of("bash")).parse(read).root_node
    if time.thread_time() >= deadline:
        raise TooComplexError
    return root


def _is_too_much(source: str) -> bool:
    marks = re.finditer(_HERE_DOCUMENT, source) if "<<" in source else ()
    opened = (mark for mark in marks if not _is_closed(source, mark))
    return source.count("|") > _MAX_PIPES or sum(len(mark[1]) + 8 for mark in opened) > _SCANNER_BYTES


def _with_plain_documents(source: str, deadline: float) -> str:
    """A table or C++ in a here-document is full of `|` and `<<`. Semicolons, of the same length, hide no command."""
    opening = re.compile(r"""(?<!<)<<-?[ \t]*['"\\]?([A-Za-z_][\w.-]{0,99})""")
    pieces, done, at = [], 0, 0
    while (mark := opening.search(source, at)) and time.thread_time() < deadline:
        at, start = mark.end(), source.find("\n", mark.end())
        if start > 0 and (end := re.compile(rf"(?m)^\t*{re.escape(mark[1])}$").search(source, start)):
            pieces += [source[done:start], source[start : end.start()].replace("|", ";").replace("<", ";")]
            done = at = end.start()
    return "".join(pieces) + source[done:]


def _is_closed(source: str, mark: re.Match[str]) -> bool:
    """Whether this here-document ends before the next one starts."""
    following = source.find("<<", mark.end())
    return (
        following > 0
        and len(mark[1]) < 100
        and "\n" + mark[1].strip("'\"\\") + "\n" in source[mark.end() : following]
    )


def _chained_after_documents(script: str) -> str:
    """The grammar loses the `b` of `a <<EOF; b`, but reads `a <<EOF && b`."""

    def chained(line: re.Match[str]) -> str:
        separator = r"""('[^']*'|"[^"]*"|\\.|[&<>|]&|&>)|[;&](?=\s*(\S)?)"""
        return re.sub(separator, lambda found: found[1] or (" && " if found[2] else ""), line[0])

    return re.sub(r"(?<!<)<<(?!<).*", chained, script)


def _missed_line_ends(script: str, root: Node) -> list[int]:
    """After a long pipeline or before a backslash, the grammar can take the next line for more arguments."""
    ends, waiting = [], [root]
    while waiting:
        node = waiting.pop()
        waiting += node.children
        if node.type in ("command", "file_redirect", "declaration_command", "unset_command"):
            parts = [child for child in node.children if child.type != "comment"]
            for before, after in pairwise(parts):
                gap = script[before.end_byte : after.start_byte + 1]
                if "\n" in gap.replace("\\\n", "").replace("\\\r\n", ""):
                    ends.append(before.end_byte)
    return sorted(ends)
