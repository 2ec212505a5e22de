"""TOML. The standard library gives the values, and the grammar the lines that they are on."""

from __future__ import annotations

import re
import tomllib

from tree_sitter import Node, Parser

from memlib.base.grammars import grammar_of
from memlib.code.keys.document import MAX_DEPTH, Document, KeyPath, check_limits

_TABLES = ("table", "table_array_element")
# tomllib's time and memory grow with the square of a dotted key's length.
_STEP = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = re.compile(rf"(?m)(?:^|[\[{{,])(?:{_STEP}\.){{{MAX_DEPTH}}}")


def read(text: str) -> list[Document]:
    if _DEEP_KEY.search(text):
        check_limits(0, MAX_DEPTH + 1)
    document = Document(tomllib.loads(text), {})
    last_items: dict[KeyPath, int] = {}  # of each array of tables
    for node in Parser(grammar_of("toml")).parse(text.encode()).root_node.named_children:
        if node.type == "pair":
            _note_pair(node, (), document)
        elif node.type in _TABLES:
            *parents, last = _steps(node.named_children[0])
            path: KeyPath = ()
            for step in parents:
                path = (*path, step)
                if path in last_items:
                    path = (*path, last_items[path])
            path = (*path, last)
            if node.type == "table_array_element":
                last_items[path] = last_items.get(path, -1) + 1
                path = (*path, last_items[path])
            _cover(node.named_children[0], path, document)
            for pair in node.named_children:
                if pair.type == "pair":
                    _note_pair(pair, path, document)
    return [document]


def _steps(key: Node) -> list[str]:
    if key.type == "dotted_key":
        return [step for part in key.named_children for step in _steps(part)]
    written = (key.text or b"").decode()
    return [written] if key.type == "bare_key" else list(tomllib.loads(f"{written} = 0"))


def _note_pair(pair: Node, table: KeyPath, document: Document) -> None:
    key, value, *_ = pair.named_children
    _note_value(value, (*table, *_steps(key)), document)


def _note_value(value: Node, path: KeyPath, document: Document) -> None:
    _cover(value, path, document)
    if value.type in ("array", "inline_table"):
        for index, child in enumerate(each for each in value.named_children if each.type != "comment"):
            if child.type == "pair":
                _note_pair(child, path, document)
            else:
                _note_value(child, (*path, index), document)


def _cover(node: Node, path: KeyPath, document: Document) -> None:
    """A table's keys may lie apart, so its lines run from the first of them to the last."""
    check_limits(len(document.lines), len(path))
    first, last = node.start_point[0] + 1, node.end_point[0] + 1
    for depth in range(1, len(path) + 1):
        document.lines[path[:depth]] = (document.lines.get(path[:depth], (first, last))[0], last)
