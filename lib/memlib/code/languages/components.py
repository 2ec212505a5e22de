"""Vue's and Svelte's components, which are read as TypeScript.

The scripts stay as they are. Each expression and component in the markup becomes a statement, in its own place, and
the rest is blanked, so that offsets and lines hold.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from memlib.code.languages.common import child_of
from memlib.code.languages.javascript import TYPESCRIPT
from memlib.code.languages.rules import DEFINED, Expression, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_ATTRIBUTES = rb"""(?:"[^"]*"|'[^']*'|[^"'<>])*+"""
_BLOCK = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style)(?=[\s>])" + _ATTRIBUTES + rb">(.*?)(?:</\1\s*>|\Z)", re.DOTALL
)
_COMPONENT = re.compile(rb"<([A-Z][\w.]*|[a-z]\w*(?:-\w+)+)(?=[\s/>])")
_VUE_EXPRESSION = re.compile(
    rb"""\{\{((?:(?!\{\{|\}\}).)*+)\}\}|\s(v-[\w:.-]+|[:@][\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""",
    re.DOTALL,
)
_VUE_LOOP = re.compile(rb".*?\s(?:in|of)\s", re.DOTALL)
_SVELTE_MARK = re.compile(rb"""[{}]|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`""")
_SVELTE_KEYWORD = re.compile(
    rb"\s*(?:#(?:if|each|await|key)\b|:else\s+if\b|@(?:html|render|debug|attach)\b|@const\b[^=]*=|\.\.\.)?"
)
_SVELTE_DIRECTIVE = re.compile(rb"\s(?:use|transition|in|out|animate):([\w$]+)")
_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))

Span = tuple[int, int]


def _vue_expressions(markup: bytes) -> Iterator[Span]:
    for found in _VUE_EXPRESSION.finditer(markup):
        start, end = found.span(found.lastindex or 0)
        if found[2] == b"v-for" and (names := _VUE_LOOP.match(markup, start, end)):
            start = names.end()
        if not (found[2] or b"").startswith(b"v-slot"):
            yield start, end


def _svelte_expressions(markup: bytes) -> Iterator[Span]:
    yield from (found.span(1) for found in _SVELTE_DIRECTIVE.finditer(markup))
    end = 0
    while (start := markup.find(b"{", end)) >= 0 and (end := _closing(markup, start)):
        keyword = _SVELTE_KEYWORD.match(markup, start + 1)
        first = keyword.end() if keyword else start + 1
        # In `{#each a as b}` and `{#await a then b}`, the rest declares names.
        names = (
            re.search(rb"\s(?:as|then|catch)\s", markup[first:end]) if markup[start + 1] == ord("#") else None
        )
        if markup[first] not in b"#:/@":
            yield first, first + names.start() if names else end


def _closing(markup: bytes, start: int) -> int:
    """Where the brace at `start` is closed, or 0."""
    depth = 0
    for mark in _SVELTE_MARK.finditer(markup, start):
        depth += (mark[0] == b"{") - (mark[0] == b"}")
        if not depth:
            return mark.start()
    return 0


def _preparer(expressions: Callable[[bytes], Iterator[Span]]) -> Callable[[bytes], bytes]:
    def prepare(data: bytes) -> bytes:
        markup = _BLOCK.sub(lambda block: block[0].translate(_SPACES), data)
        code = bytearray(data.translate(_SPACES))
        for found in _COMPONENT.finditer(markup):
            name = b"".join(word[:1].upper() + word[1:] for word in found[1].split(b"-"))
            code[found.start() : found.start() + len(name) + 1] = b";" + name
        for start, end in expressions(markup):
            _put_statement(code, markup, start, end)
        for block in _BLOCK.finditer(data):
            if block[1] == b"script":
                code[block.start(2) - 1 : block.end(2)] = b";" + block[2]
        return bytes(code)

    return prepare


def _put_statement(code: bytearray, markup: bytes, start: int, end: int) -> None:
    """An object needs parentheses, for which its delimiters make room."""
    text = markup[start:end]
    if text.lstrip().startswith(b"{") and b"\n" not in markup[start - 2 : start] + markup[end : end + 1]:
        start, text = start - 1, b"(" + text + b")"
    before = max(at for at in (start - 2, start - 1) if at == start - 2 or markup[at] != ord("\n"))
    code[start : start + len(text)] = text
    code[before] = ord(";")


def _read_import(node: Node) -> Iterator[tuple[str, Expression]]:
    if node.type != "program":
        yield from TYPESCRIPT.read_import(node)
        return
    imported = {
        name for child in node.children if child.type == "import_statement" for name, _ in _read_import(child)
    }
    for statement in node.children:
        options = statement.child_by_field_name("value") if statement.type == "export_statement" else None
        for name, symbol in _methods(options) if options else ():
            if name not in imported:
                yield name, (DEFINED, symbol)


def _methods(options: Node) -> Iterator[tuple[str, str]]:
    """Of `export default { … }`, or of such an object that is handed to `defineComponent`."""
    prefix = "default."
    if arguments := options.child_by_field_name("arguments"):
        prefix, options = "", child_of(arguments, "object") or arguments
    for option in options.named_children:
        key, methods = text_of(option.child_by_field_name("key")), option.child_by_field_name("value")
        for method in methods.named_children if methods and key in ("methods", "computed") else ():
            if name := text_of(method.child_by_field_name("name") or method.child_by_field_name("key")):
                yield name, f"{prefix}{key}.{name}"


def _file_tokens(text: bytes) -> list[bytes]:
    """Words and marks, less those that a formatter adds or swaps."""
    return re.findall(rb"""[\w$\x80-\xff]+|[^\s"',;]""", re.sub(rb"(?s)<!--.*?(?:-->|\Z)", b"", text))


_VUE = TYPESCRIPT._replace(
    name="vue",
    extensions=(".vue",),
    grammar="typescript",
    queries=(*TYPESCRIPT.queries, "components.scm"),
    read_import=_read_import,
    prepare=_preparer(_vue_expressions),
    file_tokens=_file_tokens,
)
LANGUAGES = [
    _VUE,
    _VUE._replace(name="svelte", extensions=(".svelte",), prepare=_preparer(_svelte_expressions)),
]
