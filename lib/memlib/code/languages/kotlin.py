"""Kotlin's imports, declarations and expressions. Its packages are Java's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memlib.code.languages import jvm
from memlib.code.languages.common import child_of, without_type_arguments
from memlib.code.languages.rules import (
    ANY_LABEL,
    CALL,
    CONTAINER,
    INSTANCE,
    ITEM,
    NAME,
    OPTIONAL,
    REPEATED,
    REQUIRED,
    STAR,
    SUPER,
    THIS,
    TYPE,
    Expression,
    Language,
    Parameter,
    Style,
    text_of,
)
from memlib.code.parse.scopes import MAX_STEPS, NOTHING, read_expression

if TYPE_CHECKING:
    from tree_sitter import Node

    from memlib.code.parse.matches import Captures

_CONTAINER = re.compile(r"(?:(?:Mutable)?(?:List|Set|Collection|Iterable)|Sequence|Array)<(?:out )?(.+)>")
_TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type")
_BODIES = ("class_body", "enum_class_body", "function_body", "getter")
_SAME_OBJECT = frozenset({"apply", "also", "takeIf", "takeUnless"})
_VALUE_LAMBDAS = frozenset({"let", "also", "takeIf", "takeUnless"})
_ITEM_LAMBDAS = frozenset(
    "forEach onEach map mapNotNull flatMap filter filterNot any all none count first firstOrNull find sumOf".split()
)
# The first alternative passes over a property's delegate.
_DELEGATE = re.compile(
    rb"\bva[lr] [\w.]+(?: ?: [^=(){\n]{1,200}?)?\s+by\b|(?<=[\w>] )(by [\w.]+(?:\([^()\n]*\))?)(?= \{)"
)


def _prepare(data: bytes) -> bytes:
    """In `class A : B by b { … }`, the grammar would take the class's body for a lambda that is passed to `b`."""
    return _DELEGATE.sub(lambda found: b" " * len(found[1]) if found[1] else found[0], data)


def _read_import(node: Node) -> Iterator[tuple[str, Expression]]:
    names = re.sub(r"[\s`]", "", text_of(child_of(node, "identifier"))).split(".")
    if child_of(node, "wildcard_import", ".*", "*"):
        yield STAR, jvm.starred(names)
    elif len(names) > 1:
        alias = child_of(node, "import_alias")
        yield (
            text_of(alias.children[-1]) if alias else names[-1],
            jvm.qualified([each for each in names if each != "Companion"]),
        )


def _read_type(text: str) -> Expression | None:
    text = text.strip().removesuffix("?")
    if listed := _CONTAINER.fullmatch(text):
        return (*(_read_type(listed[1]) or NOTHING), CONTAINER)
    name = without_type_arguments(text).removesuffix(".Companion")
    return (*jvm.qualified(name.split(".")), INSTANCE) if re.fullmatch(r"[\w.]+", name) else None


def _owner(node: Node) -> str:
    """Its simple name, which an extension's symbol starts with."""
    return without_type_arguments(text_of(node)).removesuffix("?")


def _chain(start: Node) -> Expression:
    """Of calls and members, such as `a.b().c`."""
    steps: Expression = ()
    node: Node | None = start
    while node is not None and node.type in ("call_expression", "navigation_expression"):
        if len(steps) > MAX_STEPS:
            return NOTHING
        inner, suffix = node.child(0), node.children[-1].children
        name = text_of(suffix[-1]) if suffix else ""
        if node.type == "call_expression":
            # The grammar reads `f(a) { b }` as a call of a call.
            if not _is_trailing(node):
                steps = (CALL, *steps)
        elif name in _SAME_OBJECT and steps[:1] == (CALL,):
            steps = steps[1:]
        elif name != "Companion":
            steps = (name, *steps)
        node = inner
    return read_expression(node, LANGUAGES[0]) + steps


def _is_trailing(call: Node) -> bool:
    """It only adds a lambda to the call inside it."""
    inner, suffix = call.child(0), call.children[-1]
    return inner is not None and inner.type == "call_expression" and not child_of(suffix, "value_arguments")


def _this(node: Node) -> Expression:
    """In a lambda it is often the lambda's own receiver, whose type is not written."""
    if label := child_of(node, "type_identifier"):
        return (NAME, text_of(label), INSTANCE)
    around = node.parent
    while around is not None and around.type not in ("function_body", "class_body", "lambda_literal"):
        around = around.parent
    return NOTHING if around is not None and around.type == "lambda_literal" else (THIS, "")


def _callable(node: Node) -> Expression:
    names = [text_of(child) for child in node.named_children]
    return (NAME, *names) if names else NOTHING


def _refine(captures: Captures) -> Captures:
    node = captures["_refine"][0]
    parent = node.parent
    if parent is None:
        return {}
    if "call" in captures:
        return {} if _is_trailing(parent) else captures | {"arguments": [parent]}
    if node.type == "{":
        return {} if child_of(parent, "lambda_parameters") else captures | _given_to(parent)
    if node.type in ("variable_declaration", "parameter"):
        return _variable(captures, node, parent)
    if node.type == "enum_entry":
        enum = parent.parent and child_of(parent.parent, "type_identifier")
        return captures | ({"type": [enum]} if enum else {})
    return _definition(captures, parent)


def _variable(captures: Captures, node: Node, parent: Node) -> Captures:
    declared, value = child_of(node, *_TYPES), _after(parent, "=")
    if "name" in captures:
        if "definition.property" in captures:
            return _definition(captures, parent) | ({"returns": [declared]} if declared else {})
    elif parent.type == "property_declaration" and child_of(parent, "getter", "receiver_type"):
        return {}
    if declared:
        return captures | ({} if text_of(node.prev_sibling).endswith("vararg") else {"type": [declared]})
    if parent.type == "lambda_parameters" and parent.named_child_count == 1 and parent.parent:
        return captures | _given_to(parent.parent)
    if parent.type == "for_statement" and (items := _after(parent, "in")):
        return captures | {"item": [items]}
    return captures | (
        {"value": [value]} if value and parent.type in ("property_declaration", "when_subject") else {}
    )


def _given_to(literal: Node) -> Captures:
    """The parameter of a lambda, as in `a.let { }` or `all.forEach { }`."""
    suffix = literal.parent and literal.parent.parent
    callee = suffix.prev_sibling if suffix and suffix.type == "call_suffix" else None
    if callee is None or callee.type != "navigation_expression":
        return {}
    name = text_of(callee.children[-1]).lstrip("?. \n")
    role = "item" if name in _ITEM_LAMBDAS else "value" if name in _VALUE_LAMBDAS else ""
    return {role: [callee.children[0]]} if role else {}


def _variable_name(node: Node) -> str:
    if node.type != "type_test":
        return "it" if node.type == "{" else text_of(node)
    when = node.parent and node.parent.parent and node.parent.parent.parent
    return text_of(when and child_of(when, "when_subject")).strip("( )")


def _after(node: Node, mark: str) -> Node | None:
    found = child_of(node, mark)
    return found.next_named_sibling if found else None


def _definition(captures: Captures, node: Node) -> Captures:
    found = dict(captures)
    if body := child_of(node, *_BODIES):
        found["body"] = [body]
    if parameters := child_of(node, "function_value_parameters", "primary_constructor"):
        found["parameters"] = [parameters]
    if receiver := child_of(node, "receiver_type"):
        found["owner"] = found["extended"] = [receiver]
    if node.type == "function_declaration":
        if result := child_of(node, *_TYPES):
            found["returns"] = [result]
        elif body and (value := _after(body, "=")):
            found["result"] = [value]
    return found


def _read_parameters(node: Node) -> Iterator[Parameter]:
    """An override takes its default values from what it overrides."""
    modifiers = node.parent and child_of(node.parent, "modifiers")
    overrides = any(
        child.text in (b"override", b"actual") for child in (modifiers.children if modifiers else ())
    )
    for child in node.children:
        if child.type in ("parameter", "class_parameter"):
            words = child_of(child, "modifiers") if child.type == "class_parameter" else child.prev_sibling
            has_default = child_of(child, "=") or text_of(child.next_sibling) == "="
            if "vararg" in text_of(words):
                yield "", REPEATED
            else:
                yield "", OPTIONAL if has_default or overrides else REQUIRED


def _read_arguments(node: Node) -> list[str]:
    """Of a list of arguments, or of a call with the lambda that follows it."""
    if node.type == "value_arguments":
        return [ANY_LABEL for child in node.children if child.type == "value_argument"]
    suffix, outer = node.children[-1], node.parent
    listed = child_of(suffix, "value_arguments")
    has_lambda = child_of(suffix, "annotated_lambda") or (
        outer and outer.type == "call_expression" and _is_trailing(outer)
    )
    return (_read_arguments(listed) if listed else []) + ([ANY_LABEL] if has_lambda else [])


LANGUAGES: list[Language] = [
    Language(
        name="kotlin",
        extensions=(".kt", ".kts"),
        queries=("kotlin.scm",),
        read_import=_read_import,
        find_module=jvm.find_module,
        read_type=_read_type,
        names=frozenset({"simple_identifier", "interpolated_identifier"}),
        operations={
            "indexing_expression": (0, (ITEM,)),
            **dict.fromkeys(["parenthesized_expression", "postfix_expression", "elvis_expression"], (0, ())),
        },
        constants={
            "this": (THIS, "", TYPE),
            "super": (THIS, "", SUPER),
            "super_expression": (THIS, "", SUPER),
            "string_literal": (NAME, "String", INSTANCE),
        },
        special={
            "call_expression": _chain,
            "navigation_expression": _chain,
            "this_expression": _this,
            "callable_reference": _callable,
            "as_expression": lambda node: _read_type(text_of(node.children[-1])) or NOTHING,
        },
        item_methods=frozenset(
            "first firstOrNull last lastOrNull single singleOrNull find get getOrNull".split()
        ),
        container_methods=frozenset(
            "filter filterNot sortedBy reversed drop take toList toSet asSequence".split()
        ),
        nulls=frozenset({"null_literal"}),
        prepare=_prepare,
        idle_lines=(),
        refine=_refine,
        spellings={"owner": _owner, "variable": _variable_name},
        read_parameters=_read_parameters,
        read_arguments=_read_arguments,
        # The grammar has no node for these literals' marks, or for the `?` of a type.
        style=Style(
            strings=frozenset({"string_literal", "character_literal"}),
            optional_semicolons=True,
            special={"nullable_type": lambda node, parent: re.findall(rb"\w+|\S", node.text or b"")},
        ),
        initialisers=("constructor",),
        inherits_initialisers=False,
        call_method="invoke",
        empty_bases=frozenset(
            {"Any", "Serializable", "Cloneable", "Closeable", "AutoCloseable", "Comparable"}
        ),
        implicit_this=True,
        extension_methods=True,
        visible=jvm.visible,
    )
]
