"""C and C++ bury a name in its declarator, at any depth, where a query cannot reach it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memlib.code.languages.common import without_type_arguments
from memlib.code.languages.rules import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

    Captures = dict[str, list[Node]]

_BLOCKS = ("compound_statement", "case_statement", "init_statement", "for_statement")


def _unwrap(declarator: Node) -> tuple[Node, list[Node]]:
    """The name, and the declarators around it from the inside out."""
    node, around = declarator, []
    while node.type.endswith("_declarator") and node.named_child_count:
        if node.type not in ("parenthesized_declarator", "attributed_declarator"):
            around.append(node)
        children = node.named_children
        node = node.child_by_field_name("declarator") or children[0 if node.type[0] == "a" else -1]
    return node, around[::-1]


def _last_name(node: Node) -> Node:
    while node.type in ("qualified_identifier", "template_function") and (
        name := node.child_by_field_name("name")
    ):
        node = name
    return node


def _is_local(statement: Node | None) -> bool:
    parent = statement and statement.parent
    while parent is not None and parent.type.startswith("preproc_"):
        parent = parent.parent
    return parent is not None and parent.type in _BLOCKS


def refine(captures: Captures) -> Captures:
    declarator = captures["_refine"][0]
    name, around = _unwrap(declarator)
    kinds = [node.type for node in around]
    is_function = kinds[:1] == ["function_declarator"]
    if "definition.function" in captures:
        is_defined = (is_function or name.type == "operator_cast") and not _is_local(declarator.parent)
        return _function(captures, name, around) if is_defined else {}
    # In a function, `File file(path);` is a variable, though it reads like a prototype.
    is_prototype = is_function and not _is_local(declarator.parent)
    if "declaration.function" in captures:
        return _function(captures, name, around) if is_prototype else {}
    if "definition.type" in captures or "definition.struct" in captures:
        return _typedef(captures, name, "function_declarator" in kinds)
    if is_prototype or not name.type.endswith("identifier"):
        return {}
    if "call" in captures:
        is_copied = any(child.type == "=" for child in declarator.children)
        return captures if len(kinds) == 1 and not is_copied else {}
    if "function_declarator" in kinds and not is_function:
        del captures["type"]
    elif captures["type"][0].type == "placeholder_type_specifier":
        del captures["type"]
        holder = declarator if "init_declarator" in kinds else declarator.parent
        if holder and (value := holder.child_by_field_name("value")):
            captures["value"] = [value]
    if "definition.variable" in captures:
        statement = captures["definition.variable"][0]
        is_first = statement.child_by_field_name("declarator") == declarator
        is_defined = is_first and text_of(statement.child(0)) != "extern" and name.type == "identifier"
        return captures | {"name": [name]} if is_defined else {}
    return captures | {"variable": [name]}


def _function(captures: Captures, name: Node, around: list[Node]) -> Captures:
    if name.type == "qualified_identifier" and name.child_by_field_name("scope"):
        return captures | {"name": [_last_name(name)], "owner": [name]}
    statement = captures["_refine"][0].parent
    if statement and _is_static(statement):
        captures["internal"] = [name]
    if around and statement and not statement.child_by_field_name("type") and _is_macro(name, statement):
        arguments = around[0].child_by_field_name("parameters")
        if arguments is None or "body" not in captures:
            return {}
        # `TEST_F(Fixture, name) {…}` is a method of its fixture.
        if re.fullmatch(r"\w*TEST_[FP]", text_of(name)) and arguments.named_child_count:
            captures["owner"] = arguments.named_children[:1]
        return captures | {"name.unbound": [around[0]]}
    return captures | {"name": [_last_name(name)]}


def _is_static(statement: Node) -> bool:
    is_member = statement.parent is not None and statement.parent.type == "field_declaration_list"
    return not is_member and any(
        child.type == "storage_class_specifier" and child.text == b"static" for child in statement.children
    )


def _is_macro(name: Node, statement: Node) -> bool:
    """Without a result type, what is no constructor is a macro."""
    parent = statement.parent
    while parent is not None and parent.type.startswith(("preproc_", "template_")):
        parent = parent.parent
    if parent is None or parent.type != "field_declaration_list" or parent.parent is None:
        return text_of(name).isupper()
    return text_of(name).isupper() and text_of(name) not in text_of(parent.parent.child_by_field_name("name"))


def _typedef(captures: Captures, name: Node, is_callable: bool) -> Captures:
    """Of `typedef struct a {…} b`, the alias is `b` alone, so that it does not hold the struct."""
    aliased = captures["type"][0]
    tag, body = aliased.child_by_field_name("name"), aliased.child_by_field_name("body")
    statement = aliased.parent
    is_first = statement is not None and statement.child_by_field_name("declarator") == captures["_refine"][0]
    names_struct = is_first and body is not None and tag is None and aliased.type != "enum_specifier"
    if names_struct != ("definition.struct" in captures):
        return {}
    if aliased.type.endswith("_specifier") and text_of(tag) == text_of(name):
        return {}
    if not names_struct and (not is_first or (body and tag)):
        captures["definition.type"] = captures["_refine"]
    if is_callable:
        del captures["type"]
    return captures | {"name": [name]}


def spell_name(node: Node) -> str:
    text = text_of(node)
    if node.type == "operator_cast":
        return " ".join(text.partition("(")[0].split())
    if node.type in ("operator_name", "destructor_name"):
        return re.sub(r"\s+(?!\w)|(?<!\w)\s+", "", text)
    outer = node
    while outer.parent is not None and outer.parent.type == "nested_namespace_specifier":
        outer = outer.parent
        text = text_of(outer)[: node.end_byte - outer.start_byte]
    return "".join(without_type_arguments(text).split()).strip(":").replace("::", ".")


def spell_macro_call(node: Node) -> str:
    """`TEST(Cart, total)` is `TEST_Cart_total`."""
    return "_".join(re.findall(r"\w+", text_of(node)))[:200]


def spell_owner(node: Node) -> str:
    if node.type != "qualified_identifier":
        return text_of(node)
    return text_of(node)[: _last_name(node).start_byte - node.start_byte].rstrip(": \n\t")
