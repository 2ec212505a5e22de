"""The words of a file of which mem has only the grammar: all but its comments and its layout."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from memlib.code.languages.others import LAID_OUT
from memlib.code.parse.gists import cut

if TYPE_CHECKING:
    from tree_sitter import Node

_COMMENT, _LITERAL, _SPACED, _OTHER = range(4)
_DIRECTIVE = re.compile(rb"#!|# *(?:syntax|escape) *=")  # at the top, such a comment says how the file is run


def words_of(grammar: str, data: bytes) -> list[bytes]:
    from tree_sitter import Parser

    from memlib.base.grammars import grammar_of

    pieces = list(_pieces(Parser(grammar_of(grammar)).parse(data).root_node, data))
    if grammar in LAID_OUT:
        comments = [
            (start, end - data.endswith(b"\n", 0, end))
            for sort, start, end in pieces
            if sort == _COMMENT and not data[max(start - 1, 0) : start].strip()  # `a#b` may be a value
        ]
        lines = cut(data, 0, len(data), comments).split(b"\n")
        return [line[: -len(line.lstrip())] + b" ".join(line.split()) for line in lines if line.strip()]
    words, done = [], 0
    for sort, start, end in pieces:
        words += data[done:start].split()  # a grammar may give no node for some of the text
        if sort != _COMMENT:
            words += data[start:end].split() if sort == _OTHER else [data[start:end]]
        done = max(done, end)
    return [word for word in words + data[done:].split() if word != b"\\"]


def _pieces(root: Node, data: bytes) -> Iterator[tuple[int, int, int]]:
    """Comments, strings and other leaves, in order, each with its start and its end."""
    cursor = root.walk()
    while (node := cursor.node) is not None:
        sort = _sort_of(node.type) if node.is_named else _OTHER
        start, end = node.byte_range
        if sort == _SPACED:
            yield sort, start, start
        if sort in (_SPACED, _OTHER) and cursor.goto_first_child():
            continue
        yield _OTHER if not start and _DIRECTIVE.match(data) else sort, start, end
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return


@cache
def _sort_of(kind: str) -> int:
    if kind.lower().endswith("comment") or kind == "pod":
        return _COMMENT
    if kind == "descendant_selector":  # in CSS, `a .b` is not `a.b`
        return _SPACED
    return (
        _LITERAL if re.search(r"(?i)string|heredoc|^str_lit$|^quoted_arg|^attribute_value$", kind) else _OTHER
    )
