"""A file's tokens as no formatter would change them, and the fingerprints made of these."""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import TYPE_CHECKING

from memlib.base.hashing import blake2b
from memlib.code.languages.rules import Style
from memlib.code.parse.gists import RECEIVERS, gist

if TYPE_CHECKING:
    from tree_sitter import Node, Tree

COMMENTS = frozenset(
    """comment line_comment block_comment multiline_comment html_comment documentation_comment haddock
    line_continuation""".split()
)
_PUNCTUATION = frozenset({"(", ")", "]", "}", ">", ",", ";"})
_NUMBERS = frozenset({"integer", "float", "number"})
_OPEN, _CLOSE = b"\x01", b"\x02"
_STRING = re.compile(rb"(\w*)(\"\"\"|'''|\"|')(.*)\2", re.DOTALL)
_ESCAPE = re.compile(rb"\\(?:(['\"])|.)", re.DOTALL)


def string_token(text: bytes) -> bytes:
    match = _STRING.fullmatch(text)
    if not match:
        return text
    prefix, body = match[1].lower().replace(b"u", b""), match[3]
    if b"\\" in body and b"r" not in prefix:
        body = _ESCAPE.sub(lambda escape: escape[1] or escape[0], body)
    return prefix + b'"' + body


class Tokens:
    def __init__(self, tree: Tree, data: bytes, style: Style) -> None:
        self._data, self._style = data, style
        self._texts: list[bytes] = []
        self._starts: list[int] = []
        self._walk(tree)

    def _walk(self, tree: Tree) -> None:
        """This runs for every node of every file, so the usual ones cost no call of ours."""
        style, data, texts, starts = self._style, self._data, self._texts, self._starts
        unusual = COMMENTS | _PUNCTUATION | _NUMBERS | style.strings | style.special.keys()
        groups = style.groups
        cursor = tree.walk()
        down, along, up = cursor.goto_first_child, cursor.goto_next_sibling, cursor.goto_parent
        parents = [""]
        while (node := cursor.node) is not None:
            kind = node.type
            if kind in unusual and self._take(node, kind, parents[-1]):
                pass
            elif down():
                parents.append(kind)
                if kind in groups:
                    texts.append(_OPEN)
                    starts.append(node.start_byte)
                continue
            else:
                start, end = node.byte_range
                if end > start:
                    texts.append(data[start:end])
                    starts.append(start)
            while not along():
                if not up():
                    return
                if parents.pop() in groups:
                    self._drop_comma()
                    texts.append(_CLOSE)
                    starts.append(starts[-1])

    def _drop_comma(self) -> None:
        if self._texts and self._texts[-1] == b",":
            del self._texts[-1], self._starts[-1]

    def _take(self, node: Node, kind: str, parent: str) -> bool:
        style = self._style
        start, end = node.byte_range
        tokens = style.special[kind](node, parent) if kind in style.special else None
        if tokens is not None:
            self._texts += tokens
            self._starts += [start] * len(tokens)
            return True
        if kind in _PUNCTUATION:
            token = self._data[start:end] if self._counts(kind, parent) else b""
        elif kind in style.strings:
            token = self._string(self._data[start:end], parent)
        elif kind in _NUMBERS:
            token = _number(self._data[start:end].lower())
        else:
            return kind in COMMENTS
        if token:
            self._texts.append(token)
            self._starts.append(start)
        return True

    def _counts(self, mark: str, parent: str) -> bool:
        if mark == ",":
            return parent not in self._style.loose_commas
        if mark == ";":
            return not self._style.optional_semicolons or parent == "for_statement"
        if mark != "(":
            self._drop_comma()
        return mark not in "()" or parent not in self._style.loose_parentheses

    def _string(self, text: bytes, parent: str) -> bytes:
        if parent in self._style.docstring_parents:
            return b""
        token = string_token(text)
        if parent == "concatenated_string" and self._texts and b'"' in self._texts[-1][:3]:
            # A formatter joins the parts once they fit on a line.
            first, _, before = self._texts[-1].partition(b'"')
            second, _, after = token.partition(b'"')
            if first == second or {first, second} == {b"", b"f"}:
                self._texts[-1] = (first or second) + b'"' + before + after
                return b""
        return token

    def of_definition(self, start: int, end: int, name_start: int, is_method: bool) -> list[bytes]:
        """Less its name, both where it is given and where it calls itself."""
        first = bisect_left(self._starts, start)
        texts = self._texts[first : bisect_left(self._starts, end)]
        at = bisect_left(self._starts, name_start + 1) - 1 - first
        while 0 < at < len(texts) and texts[at] == _CLOSE:
            at -= 1
        if 0 <= at < len(texts):
            name, texts[at] = texts[at], b""
            if name in texts:
                _blank_recursion(texts, name, is_method)
        return texts

    def count_between(self, start: int, end: int) -> int:
        return bisect_left(self._starts, end) - bisect_left(self._starts, start)

    def of_file(self) -> list[bytes]:
        return self._texts


def _number(text: bytes) -> bytes:
    """`.50` is `0.5`, and `1e+3` is `1e3`."""
    if text.isdigit() or not (match := re.fullmatch(rb"(\d*)(?:(\.)(\d*?)0*)?(?:(e)\+?(-?\d+))?", text)):
        return text
    return (match[1] or b"0") + b"".join(part or b"" for part in match.groups()[1:])


def _blank_recursion(texts: list[bytes], name: bytes, is_method: bool) -> None:
    for at in range(2, len(texts) - 1):
        if texts[at] == name and texts[at + 1] == b"(":
            dotted = texts[at - 1] == b"."
            if (dotted and texts[at - 2] in RECEIVERS) if is_method else not dotted:
                texts[at] = b""


def fingerprint(tokens: list[bytes]) -> str:
    text = b"\0".join(tokens)
    return f"{gist(text)}-{blake2b(text, digest_size=8).hexdigest()}"
