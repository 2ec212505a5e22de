"""JSON, with the comments and trailing commas that editors' and compilers' settings have."""

from __future__ import annotations

import json
import re

from tree_sitter import Node, Parser

from memlib.base.grammars import grammar_of
from memlib.code.keys.document import Document, KeyPath, check_limits

# What is never closed runs to the end, so that nothing is scanned twice.
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])", re.DOTALL)


def read(text: str) -> list[Document]:
    text = _COMMENT.sub(lambda match: match[1] or " " + "\n" * match[0].count("\n"), text)
    text = _LAST_COMMA.sub(lambda match: match[1] or "", text)
    document = Document(json.loads(text), {})
    for top in Parser(grammar_of("json")).parse(text.encode()).root_node.named_children:
        _note_lines(top, (), document)
    return [document]


def _note_lines(node: Node, path: KeyPath, document: Document) -> None:
    check_limits(len(document.lines), len(path))
    if node.type not in ("object", "array"):
        return
    for index, child in enumerate(node.named_children):
        step, value = index, child
        if child.type == "pair":
            step, value = json.loads(child.children[0].text or b""), child.children[-1]
        document.lines[(*path, step)] = (child.start_point[0] + 1, child.end_point[0] + 1)
        _note_lines(value, (*path, step), document)
