"""C#'s declarations and expressions. `csharp_namespaces.py` says which file a name leads to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memlib.code.languages import csharp_namespaces as namespaces
from memlib.code.languages.common import child_of, without_type_arguments
from memlib.code.languages.preprocessor import stands_alone
from memlib.code.languages.rules import (
    ANY_LABEL,
    CALL,
    CONTAINER,
    INSTANCE,
    ITEM,
    MODULE,
    NAME,
    OPTIONAL,
    REPEATED,
    REQUIRED,
    STAR,
    SUPER,
    THIS,
    TYPE,
    TYPE_NAME,
    Expression,
    Language,
    Parameter,
    Style,
    split_outside_brackets,
    text_of,
)
from memlib.code.parse.scopes import NOTHING, read_expression

if TYPE_CHECKING:
    from tree_sitter import Node

    from memlib.code.parse.matches import Captures

# `await` is transparent too, so a task counts as its value.
_TRANSPARENT = frozenset({"Task", "ValueTask", "Nullable"})
_CONTAINERS = frozenset(
    """List IList IReadOnlyList IEnumerable IAsyncEnumerable ICollection IReadOnlyCollection HashSet ISet Queue
    Stack Span ReadOnlySpan ImmutableArray ImmutableList""".split()
)
_BODIES = (
    "declaration_list",
    "enum_member_declaration_list",
    "block",
    "arrow_expression_clause",
    "accessor_list",
)
_FUNCTIONS = (
    "method_declaration",
    "local_function_statement",
    "property_declaration",
    "operator_declaration",
)
_OPERATOR_NAMES = {"operator_declaration": "operator{}", "conversion_operator_declaration": "operator {}"}
_DIRECTIVE = re.compile(
    rb"(?m)^[ \t]*#[ \t]*(if|elif|else|endif|region|endregion|pragma|nullable|define)\b.*"
)


def _prepare(data: bytes) -> bytes:
    """Without its directives, as the grammar allows them only between whole members or statements.

    Branches that are not such wholes would not follow one another either, so of those the first is kept.
    """
    if b"#" not in data:
        return data
    prepared = bytearray(data)
    unclosed: list[list[re.Match[bytes]]] = []
    for found in _DIRECTIVE.finditer(data):
        prepared[found.start() : found.end()] = b" " * len(found[0])
        if found[1] == b"if":
            unclosed.append([found])
        elif unclosed and found[1] in (b"elif", b"else"):
            unclosed[-1].append(found)
        elif unclosed and found[1] == b"endif" and len(lines := unclosed.pop()) > 1:
            first = re.sub(rb"//.*", b"", prepared[lines[0].end() : lines[1].start()]).lstrip()
            if first.startswith((b"{", b"=>", b";")) or not stands_alone(first):
                prepared[lines[1].end() : found.start()] = b" " * (found.start() - lines[1].end())
    return bytes(prepared)


def _read_import(node: Node) -> Iterator[tuple[str, Expression]]:
    target = next((child for child in reversed(node.named_children) if not child.is_extra), None)
    module = (MODULE, _dotted(text_of(target)))
    if alias := node.child_by_field_name("name"):
        yield text_of(alias), module
    else:
        yield STAR, module
        if child_of(node, "global"):
            yield namespaces.GLOBAL_USING + module[1], module


def _dotted(text: str) -> str:
    return "".join(without_type_arguments(text).split()).removeprefix("global::")


def _read_type(text: str) -> Expression | None:
    text = re.sub(r"^(?:(?:ref|readonly|scoped)\s+)+|\s", "", text).removesuffix("?")
    if text.endswith("[]"):
        return (*(_read_type(text[:-2]) or NOTHING), CONTAINER)
    outer, _, arguments = text.partition("<")
    outer = outer.rpartition(".")[2]
    if (
        outer in _TRANSPARENT | _CONTAINERS
        and arguments.endswith(">")
        and len(split_outside_brackets(arguments[:-1], ",")) == 1
    ):
        inner = _read_type(arguments[:-1])
        return inner if outer in _TRANSPARENT else (*(inner or NOTHING), CONTAINER)
    names = _dotted(text)
    return (NAME, *(TYPE_NAME + names).split("."), INSTANCE) if re.fullmatch(r"[\w.]+", names) else None


def _instance(node: Node | None) -> Expression:
    return _read_type(text_of(node)) or NOTHING


def _type_text(node: Node) -> str:
    return "" if node.type == "implicit_type" else text_of(node)


def _member(node: Node) -> str:
    return text_of(node.child(0) if node.type == "generic_name" else node)


def _variable(node: Node) -> str:
    is_type = (parent := node.parent) is not None and parent.type == "type_parameter"
    return TYPE_NAME * is_type + text_of(node)


def _unbound_name(node: Node) -> str:
    """No dots, which would make it a member's."""
    parent = node.parent
    kind = parent.type if parent else ""
    if parent and kind == "destructor_declaration":
        return "~" + text_of(parent.child_by_field_name("name"))
    return _OPERATOR_NAMES.get(kind, "{}").format(
        _dotted(text_of(node)).rpartition(".")[2] if node.is_named else node.type
    )


def _namespace(node: Node) -> str:
    """The full name of the one that a declaration opens or is in."""
    declarations = []
    while (parent := node.parent) is not None:
        if node.type == "namespace_declaration":
            declarations.append(node)
        node = parent
    heads = (node.child(at) for at in range(node.child_count))
    first = next((each for each in heads if each and each.type.endswith("_declaration")), None)
    if first and first.type == "file_scoped_namespace_declaration":
        declarations.append(first)
    return ".".join(_dotted(text_of(each.child_by_field_name("name"))) for each in reversed(declarations))


def _conditional_receiver(binding: Node) -> Expression:
    """In `a?.b.c()`, the grammar puts `.b` at the start of what follows `a?`."""
    node = binding
    while (parent := node.parent) is not None:
        if parent.type == "conditional_access_expression" and (receiver := parent.child(0)) != node:
            name = binding.child_by_field_name("name")
            is_plain = receiver is not None and b"?." not in (receiver.text or b"")[:400]
            return (*read_expression(receiver, LANGUAGES[0]), _member(name)) if name and is_plain else NOTHING
        node = parent
    return NOTHING


def _target_type(keyword: Node) -> Expression:
    """The type that `new()` makes, where a declaration says so."""
    node = keyword.parent and keyword.parent.parent
    if node is not None and node.type == "variable_declarator":
        node = node.parent
    elif node is not None and node.type in ("return_statement", "arrow_expression_clause"):
        while node is not None and node.type not in _FUNCTIONS and not node.type.endswith("_expression"):
            node = node.parent
    if node is None or node.type not in ("variable_declaration", *_FUNCTIONS):
        return NOTHING
    return (*_instance(node.child_by_field_name("returns") or node.child_by_field_name("type")), TYPE)


def _delegation(colon: Node) -> Expression:
    """What `: base(a)` or `: this(a)` calls."""
    return (THIS, "", SUPER) if text_of(colon.next_sibling) == "base" else (THIS, "", TYPE)


def _refine(captures: Captures) -> Captures:
    node = captures["_refine"][0]
    parent = node.parent
    if parent is None:
        return captures
    if "variable" not in captures:
        return captures | _parts_of(parent)
    if node.type == "variable_declarator":
        return captures | ({"value": [node.children[-1]]} if child_of(node, "=") else {})
    declared = parent.child_by_field_name("type")
    return captures | ({"type": [declared]} if declared else {})


def _parts_of(definition: Node) -> Captures:
    found: Captures = {}
    for child in definition.children:
        if child.type in _BODIES:
            found.setdefault("body", [child])
        elif child.type == "modifier" and child.text == b"partial":
            found["partial"] = [child]
        elif child.type == "parameter_list" and definition.type not in _OPERATOR_NAMES:
            found["parameters"] = [child]
            first = child.named_child(0) if child.named_child_count else None
            if first and _is_receiver(first) and (extended := first.child_by_field_name("type")):
                found["extended"] = [extended]
    return found


def _is_receiver(parameter: Node) -> bool:
    return any(child.type == "modifier" and child.text == b"this" for child in parameter.children)


def _read_parameters(node: Node) -> Iterator[Parameter]:
    """An extension method may be called with its receiver as the first argument, or without."""
    for child in node.children:
        if child.type == "params":
            yield "", REPEATED
        elif child.type == "parameter":
            yield "", OPTIONAL if child_of(child, "=") or _is_receiver(child) else REQUIRED


def _read_arguments(node: Node) -> list[str]:
    return [ANY_LABEL for child in node.named_children if child.type == "argument"]


LANGUAGES: list[Language] = [
    Language(
        name="csharp",
        extensions=(".cs",),
        queries=("csharp.scm",),
        read_import=_read_import,
        find_module=namespaces.find_module,
        read_type=_read_type,
        members={"member_access_expression": ("expression", "name")},
        operations={
            "invocation_expression": ("function", (CALL,)),
            "element_access_expression": ("expression", (ITEM,)),
            "conditional_access_expression": (-1, ()),
            **dict.fromkeys(
                ["generic_name", "parenthesized_expression", "await_expression", "postfix_unary_expression"],
                (0, ()),
            ),
        },
        constants={
            "this": (THIS, ""),
            "base": (THIS, "", SUPER),
            **dict.fromkeys(["string_literal", "interpolated_string_expression"], (NAME, "string", INSTANCE)),
        },
        special={
            "alias_qualified_name": lambda node: (MODULE, _dotted(text_of(node))),
            "member_binding_expression": _conditional_receiver,
            "object_creation_expression": lambda node: _instance(node.child_by_field_name("type")),
            "cast_expression": lambda node: _instance(node.child_by_field_name("type")),
            "as_expression": lambda node: _instance(node.child_by_field_name("right")),
            "new": _target_type,
            ":": _delegation,
        },
        item_methods=frozenset(
            "First FirstOrDefault Last LastOrDefault Single SingleOrDefault Peek Pop Dequeue".split()
        ),
        container_methods=frozenset(
            "Where OrderBy OrderByDescending Skip Take Distinct ToList ToArray".split()
        ),
        nulls=frozenset({"null_literal"}),
        prepare=_prepare,
        style=Style(strings=frozenset({"verbatim_string_literal"})),  # only later grammars split it
        idle_lines=(b"#region", b"#endregion", b"#pragma", b"#nullable"),
        refine=_refine,
        spellings={
            "member": _member,
            "name.unbound": _unbound_name,
            "public": _namespace,
            "type": _type_text,
            "variable": _variable,
        },
        read_parameters=_read_parameters,
        read_arguments=_read_arguments,
        initialisers=("",),
        inherits_initialisers=False,
        empty_bases=frozenset(
            "object Object IDisposable IAsyncDisposable IEquatable IComparable ICloneable".split()
        ),
        implicit_this=True,
        bare_modules=True,
        home=namespaces.home,
        extension_methods=True,
        modules_are_types=True,
        submodule=lambda module, name: f"{module}.{name}",
        visible=namespaces.visible,
    )
]
