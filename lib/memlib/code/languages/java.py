"""Java's imports and types."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memlib.code.languages import jvm
from memlib.code.languages.common import without_type_arguments
from memlib.code.languages.rules import (
    CALL,
    INSTANCE,
    NAME,
    STAR,
    SUPER,
    THIS,
    TYPE,
    Expression,
    Language,
    text_of,
)
from memlib.code.parse.scopes import MAX_STEPS, NOTHING, read_expression

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_LENGTH = 300  # of a qualified name


def _variable(name: str) -> str:
    """A field `size` and a method `size()` live side by side, so the field is marked. Capitals may be a type's."""
    return name if name[:1].isupper() else f"${name}"


def _read_import(node: Node) -> Iterator[tuple[str, Expression]]:
    parts = {child.type: child for child in node.children}
    names = "".join(text_of(parts.get("scoped_identifier") or parts.get("identifier")).split()).split(".")
    if "asterisk" in parts:
        yield STAR, jvm.starred(names)
    elif len(names) > 1:
        value = jvm.qualified(names)
        yield names[-1], value
        if "static" in parts and (field := _variable(names[-1])) != names[-1]:
            yield field, (*value[:-1], field)


def _read_type(text: str) -> Expression | None:
    name = "".join(without_type_arguments(re.sub(r"@[\w.]+(\([^()]*\))?", "", text)).split())
    return (*jvm.qualified(name.split(".")), INSTANCE) if re.fullmatch(r"[\w$.]+", name) else None


def _instance(node: Node | None) -> Expression:
    return _read_type(text_of(node)) or NOTHING


def _type(node: Node | None) -> Expression:
    found = _read_type(text_of(node))
    return found[:-1] if found else NOTHING


def _identifier(node: Node) -> Expression:
    following = node.next_named_sibling
    is_called = following is not None and following.type == "argument_list"
    return (NAME, text_of(node) if is_called else _variable(text_of(node)))


def _chain(start: Node) -> Expression:
    """Of calls and fields, such as `a.b().c`."""
    steps: Expression = ()
    node: Node | None = start
    while node is not None and node.type in ("method_invocation", "field_access"):
        if len(steps) > MAX_STEPS:
            return NOTHING
        receiver, field = node.child_by_field_name("object"), text_of(node.child_by_field_name("field"))
        if field == "this":
            return _instance(receiver) + steps
        if field and _is_qualified_type(node):
            return _type(node) + steps
        steps = ((_variable(field),) if field else (text_of(node.child_by_field_name("name")), CALL)) + steps
        if any(child.type == "super" for child in node.children[1:3]):
            return (*_instance(receiver), *steps)
        node = receiver
    if node is not None and node.type == "parenthesized_expression":
        inner = node.named_child(0)
        return _instance(inner.child_by_field_name("type")) + steps if inner else NOTHING
    return (NAME, *steps) if node is None else read_expression(node, LANGUAGES[0]) + steps


def _is_qualified_type(node: Node) -> bool:
    is_short = node.end_byte - node.start_byte < _MAX_LENGTH
    return is_short and bool(re.fullmatch(r"(?!this\.)([a-z]\w*\.)+[A-Z]\w*[a-z]\w*", text_of(node)))


LANGUAGES: list[Language] = [
    Language(
        name="java",
        extensions=(".java",),
        queries=("java.scm",),
        read_import=_read_import,
        find_module=jvm.find_module,
        read_type=_read_type,
        names=frozenset({"type_identifier"}),
        operations={"parenthesized_expression": (0, ()), "generic_type": (0, ())},
        constants={"super": (THIS, "", SUPER)},
        special={
            "identifier": _identifier,
            "method_invocation": _chain,
            "field_access": _chain,
            "scoped_type_identifier": _type,
            "object_creation_expression": lambda node: _instance(node.child_by_field_name("type")),
            "cast_expression": lambda node: _instance(node.child_by_field_name("type")),
            "this": lambda node: (THIS, "", TYPE) if _identifier(node)[1] == "this" else (THIS, ""),
        },
        nulls=frozenset({"null_literal"}),
        spellings={"variable": lambda node: _variable(text_of(node))},
        initialisers=("",),
        empty_bases=frozenset({"Object", "Serializable", "Cloneable"}),
        implicit_this=True,
        visible=jvm.visible,
    )
]
