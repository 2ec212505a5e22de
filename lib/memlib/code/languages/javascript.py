"""The imports and annotations of JavaScript and TypeScript."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memlib.code.languages.javascript_modules import find_module
from memlib.code.languages.rules import (
    CALL,
    EXPORTED,
    INSTANCE,
    LOCALS,
    MODULE,
    NAME,
    STAR,
    SUPER,
    THIS,
    Expression,
    Language,
    Style,
    split_outside_brackets,
    text_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

# `await` is transparent too, so a promise counts as its value.
_TRANSPARENT = {"Promise", "Readonly", "NonNullable", "Required", "Partial", "Awaited"}
_SPECIFIERS = ("import_specifier", "export_specifier")
_CLAUSES = ("import_clause", "named_imports", "export_clause")


def _unquoted(node: Node | None) -> str:
    return text_of(node).strip("\"'`")


def _loaded_module(call: Node) -> Expression | None:
    """`require("a")` and `import("a")`."""
    function = call.child(0)
    if function is None or function.end_byte - function.start_byte > len("require"):
        return None
    arguments = call.child_by_field_name("arguments")
    if function.text not in (b"require", b"import") or arguments is None:
        return None
    first = arguments.named_child(0) if arguments.named_child_count else None
    return (MODULE, _unquoted(first)) if first is not None and first.type == "string" else None


def _clause_items(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        yield from _clause_items(child) if child.type in _CLAUSES else [child]


def _read_import(node: Node) -> Iterator[tuple[str, Expression]]:
    if node.type == "call_expression":
        yield from [("", loaded)] if (loaded := _loaded_module(node)) else []
        return
    module = (MODULE, _unquoted(node.child_by_field_name("source")))
    prefix = EXPORTED if node.type == "export_statement" else ""
    yield STAR if any(child.type == "*" for child in node.children) else "", module
    for item in _clause_items(node):
        if item.type == "identifier":
            yield text_of(item), (*module, "default")
        elif item.type in ("namespace_import", "namespace_export"):
            yield prefix + _unquoted(item.children[-1]), module
        elif item.type == "import_require_clause":
            yield text_of(item.child(0)), (MODULE, _unquoted(item.child_by_field_name("source")))
        elif item.type in _SPECIFIERS:
            name = _unquoted(item.child_by_field_name("name"))
            yield prefix + (_unquoted(item.child_by_field_name("alias")) or name), (*module, name)


def _read_type(text: str) -> Expression | None:
    text = "".join(text.split()).removeprefix(":")
    while True:
        choices = [
            part for part in split_outside_brackets(text, "|") if part not in ("", "null", "undefined")
        ]
        match = re.fullmatch(r"([\w$.]+)(?:<(.*)>)?", choices[0]) if len(choices) == 1 else None
        if not match or len(split_outside_brackets(choices[0], "&")) > 1:
            return None
        if match[1] not in _TRANSPARENT or not match[2]:
            return (THIS, "") if match[1] == "this" else (NAME, *match[1].split("."), INSTANCE)
        text = match[2]


def _cast(node: Node) -> Expression | None:
    """A cast to a named type declares it. Any other leaves the value what it was."""
    last = node.children[-1]
    return _read_type(text_of(last)) if last.type in ("type_identifier", "generic_type") else None


def _returned_object(node: Node) -> Expression | None:
    """`return { load, save }`, by which a hook or a composable hands out its own functions."""
    is_returned = node.parent is not None and node.parent.type == "return_statement"
    keys = [
        text_of(child.child(0))
        for child in node.named_children
        if child.type in ("pair", "method_definition")
    ]
    return (LOCALS, "") if is_returned and not any(_is_declared(key, node) for key in keys) else None


def _is_declared(name: str, returned: Node) -> bool:
    """If so, the object's own member of that name would be mistaken for the local one."""
    body = returned.parent and returned.parent.parent
    return bool(re.search(rf"\b(?:const|let|var|function)\s+{re.escape(name)}\b", text_of(body)))


def _lone_parameter(node: Node, parent: str) -> list[bytes] | None:
    """`(a) => b` is `a => b`."""
    match = (
        re.fullmatch(rb"\(\s*([\w$]+)\s*,?\s*\)", node.text or b"") if parent == "arrow_function" else None
    )
    return [match[1]] if match else None


def _plain_key(node: Node, parent: str) -> list[bytes] | None:
    """`{"a": 1}` is `{a: 1}`."""
    following = node.next_sibling if parent == "pair" else None
    if following is not None and following.type == ":" and re.fullmatch(r"[\w$]+", name := _unquoted(node)):
        return [name.encode()]
    return None


_JAVASCRIPT = Language(
    name="javascript",
    extensions=(".js", ".jsx", ".mjs", ".cjs"),
    queries=("javascript.scm", "javascript_untyped.scm", "jsx.scm"),
    read_import=_read_import,
    find_module=find_module,
    read_type=_read_type,
    names=frozenset(
        {"identifier", "type_identifier", "property_identifier", "shorthand_property_identifier"}
    ),
    members={"member_expression": ("object", "property"), "nested_type_identifier": ("module", "name")},
    operations={
        "call_expression": ("function", (CALL,)),
        "new_expression": ("constructor", (INSTANCE,)),
        "parenthesized_expression": (0, ()),
        "await_expression": (0, ()),
        "non_null_expression": (0, ()),
        "as_expression": (0, ()),
        "satisfies_expression": (0, ()),
    },
    constants={"this": (THIS, ""), "super": (THIS, "", SUPER)},
    special={"call_expression": _loaded_module, "as_expression": _cast, "object": _returned_object},
    nulls=frozenset({"null", "undefined"}),
    style=Style(
        strings=frozenset({"string"}),
        loose_parentheses=frozenset({"parenthesized_expression"}),
        groups=frozenset(
            "binary_expression unary_expression ternary_expression assignment_expression await_expression "
            "arrow_function sequence_expression as_expression new_expression return_statement".split()
        ),
        loose_commas=frozenset({"interface_body", "object_type"}),
        optional_semicolons=True,
        special={
            "formal_parameters": _lone_parameter,
            "string": _plain_key,
            "jsx_text": lambda node, _: (node.text or b"").split(),
        },
    ),
    wrappers=frozenset(
        {"export_statement", "lexical_declaration", "variable_declaration", "ambient_declaration"}
    ),
    initialisers=("constructor",),
    explicit_exports=True,
    members_in_body=False,
)
TYPESCRIPT = _JAVASCRIPT._replace(
    name="typescript", extensions=(".ts", ".mts", ".cts"), queries=("javascript.scm", "typescript.scm")
)

LANGUAGES = [
    _JAVASCRIPT,
    TYPESCRIPT,
    TYPESCRIPT._replace(name="tsx", extensions=(".tsx",), queries=(*TYPESCRIPT.queries, "jsx.scm")),
]
