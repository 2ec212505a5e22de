"""Swift's modules, in which every file sees every other, and its calls, which their labels tell apart."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memlib.code.languages.common import child_of, nearest, without_type_arguments
from memlib.code.languages.rules import (
    ANY_LABEL,
    CALL,
    CONTAINER,
    EXTENSION,
    INSTANCE,
    INTERNAL,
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
    TYPES,
    Expression,
    Language,
    Parameter,
    Style,
    text_of,
)
from memlib.code.parse.scopes import MAX_STEPS, NOTHING, read_expression

if TYPE_CHECKING:
    from tree_sitter import Node

    from memlib.code.facts import Project
    from memlib.code.parse.matches import Captures

_TARGET = re.compile(r"(?:^|/)(?:Sources|Tests)/([^/]+)/")  # as the package manager lays them out
_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#(?:if|elseif|else|endif)\b.*")
# The grammar reads `a + b.c()` as `(a + b).c()`, and `!a.b()` as `(!a).b()`.
_MISGROUPED = frozenset(
    """additive_expression multiplicative_expression comparison_expression equality_expression conjunction_expression
    disjunction_expression nil_coalescing_expression ternary_expression range_expression prefix_expression""".split()
)
# An extension of one of these adds to every string, or to every array.
_STANDARD_KINDS: dict[str, Expression] = {
    "StringProtocol": (NAME, "String", INSTANCE),
    **dict.fromkeys(
        ["Array", "Sequence", "Collection", "BidirectionalCollection", "RandomAccessCollection"],
        (*NOTHING, CONTAINER),
    ),
}


def _prepare(data: bytes) -> bytes:
    """The grammar allows no `#if` among a type's members. Each branch is whole, so they can follow one another."""
    return _DIRECTIVE.sub(lambda line: b" " * len(line[0]), data)


def _read_import(node: Node) -> Iterator[tuple[str, Expression]]:
    """Importing a module depends on no file in particular."""
    yield STAR, (MODULE, text_of(child_of(node, "identifier")).partition(".")[0])


def _sees(path: str, other: str, project: Project) -> bool:
    """Without a `Package.swift`, targets are set in Xcode, and folders say nothing of them."""
    theirs, ours = _TARGET.search(other), _TARGET.search(path)
    if (
        not theirs
        or not ours
        or theirs[0] == ours[0]
        or (MODULE, theirs[1]) in (project.export(path, STAR) or ())
    ):
        return True
    return f'"{theirs[1]}"' not in (
        project.text(f"{other[: theirs.start()]}/Package.swift".lstrip("/")) or ""
    )


def _defining(path: str, name: str, project: Project) -> list[str]:
    return [
        file
        for file in project.files_exporting(name)
        if file.endswith(".swift")
        and _sees(path, file, project)
        and (file == path or name not in (project.export(file, INTERNAL) or ()))
    ]


def _visible(path: str, name: str, project: Project) -> list[str]:
    files = _defining(path, name, project)
    if name.startswith(EXTENSION):
        return files
    kinds = {file: project.export(file, name)[0] for file in files}
    if named := [file for file in files if kinds[file] not in ("function", "extension")]:
        return nearest(named, path)
    return files


def _home(path: str, name: str, project: Project) -> str:
    """The first extension stands for a type from outside the project."""
    if project.export(path, name)[0] != "extension":
        return path
    kinds = {file: project.export(file, name)[0] for file in _defining(path, name, project)}
    if declared := [file for file, kind in kinds.items() if kind in TYPES and kind != "extension"]:
        return (nearest(declared, path) or [path])[0]
    return next((file for file, kind in kinds.items() if kind == "extension"), path)


def _read_type(text: str) -> Expression | None:
    text = re.sub(r"^[:\s]*(?:(?:inout|some|any)\s+)*", "", text).rstrip("?! ")
    if text.startswith("[") and text.endswith("]") and ":" not in text:
        return (*(_read_type(text[1:-1]) or NOTHING), CONTAINER)
    if text.startswith("(") and text.endswith(")") and text[1:].startswith(("any ", "some ")):
        return _read_type(text[1:-1])
    name = without_type_arguments(text)
    if name == "Self":
        return (THIS, "")
    if name in _STANDARD_KINDS:
        return _STANDARD_KINDS[name]
    if not re.fullmatch(r"[\w.]+", name):
        return None
    return (NAME, *name.removesuffix(".Type").removeprefix("Self.").split("."), INSTANCE)


def _identifier(node: Node) -> Expression:
    name = text_of(node)
    return (THIS, "", TYPE) if name == "Self" else (THIS, "") if name == "self" else (NAME, name)


def _operand(node: Node | None) -> Node | None:
    while node is not None and node.type in _MISGROUPED and text_of(node.child(0)) != ".":
        node = node.children[-1]
    return node


def _is_subscript(call: Node) -> bool:
    listed = child_of(call.children[-1], "value_arguments")
    return listed is not None and text_of(listed.child(0)) == "["


def _is_trailing(call: Node) -> bool:
    """It only adds a closure to the call inside it."""
    inner = call.child(0)
    is_call = inner is not None and inner.type == "call_expression" and not _is_subscript(inner)
    return is_call and not child_of(call.children[-1], "value_arguments")


def _chain(start: Node) -> Expression:
    """Of calls and members, such as `a.b().c`."""
    steps: Expression = ()
    node: Node | None = start
    while node is not None and node.type in ("call_expression", "navigation_expression"):
        if len(steps) > MAX_STEPS:
            return NOTHING
        if node.type == "navigation_expression":
            name = text_of(node.children[-1]).lstrip(". \n")
            if name == "init" and steps[:1] == (CALL,):
                steps = (INSTANCE, *steps[1:])
            elif name == "init" and not steps:  # as a callee, it stands for the type
                steps = (TYPE,) if text_of(node.child(0)) == "self" else ()
            elif name != "self":
                steps = (name, *steps)
        elif not _is_trailing(node):
            steps = (ITEM if _is_subscript(node) else CALL, *steps)
        node = _operand(node.child(0))
    return read_expression(node, LANGUAGES[0]) + steps


def _implied_member(node: Node) -> Expression:
    """`.make` is a member of the type that is expected, where a declaration says which."""
    if text_of(node.child(0)) != ".":
        return NOTHING
    value = node.parent if node.parent is not None and node.parent.type == "call_expression" else node
    around = value.parent
    annotation = (
        child_of(around, "type_annotation") if around and around.type == "property_declaration" else None
    )
    expected = _read_type(text_of(annotation))
    return (*expected, text_of(node.children[-1])) if expected else NOTHING


def _refine(captures: Captures) -> Captures:
    node = captures["_refine"][0]
    if "call" in captures:
        call, callee = node.parent, _operand(node)
        if call is None or callee is None or _is_subscript(call) or _is_trailing(call):
            return {}
        return {"call": [callee], "arguments": [call]}
    if "definition.function" in captures:
        arrow, body = child_of(node, "->"), child_of(node, "function_body", "computed_property")
        found = captures | ({"body": [body]} if body else {}) | _hidden(node) | _extended(node)
        return found | ({"returns": [arrow.next_named_sibling]} if arrow and arrow.next_named_sibling else {})
    if node.type in ("parameter", "lambda_parameter"):
        is_typed = child_of(node, ":") and not child_of(node, "...")
        return captures | ({"type": [node.children[-1]]} if is_typed else {})
    return (
        _declaration(captures, node)
        if "definition.variable" in captures or "variable" in captures
        else captures | _hidden(node)
    )


def _extended(function: Node) -> Captures:
    around = function.parent and function.parent.parent
    name = around.child_by_field_name("name") if around and around.type == "class_declaration" else None
    return {"extended": [name]} if name and text_of(name) in _STANDARD_KINDS else {}


def _hidden(node: Node) -> Captures:
    modifiers = child_of(node, "modifiers")
    is_private = any(
        child.text in (b"private", b"fileprivate") for child in (modifiers.children if modifiers else ())
    )
    return {"internal": [node]} if is_private else {}


def _declaration(captures: Captures, name: Node) -> Captures:
    """A name is followed by its type, its value or both. `if let a` alone binds nothing new."""
    found, node = dict(captures), name.next_sibling
    if node is not None and node.type == "type_annotation":
        found["type"], node = [node], node.next_sibling
    if node is not None and node.type == "=" and (value := node.next_named_sibling):
        found["value"] = [value]
        if name.type != "pattern":
            found["after"] = [value]
    return found if name.type == "pattern" or "value" in found else {}


def _read_parameters(node: Node) -> Iterator[Parameter]:
    for child in node.children:
        if child.type == "parameter":
            has_default = text_of(child.next_sibling) == "="
            yield (
                text_of(child.child(0)),
                REPEATED if child_of(child, "...") else OPTIONAL if has_default else REQUIRED,
            )


def _read_arguments(call: Node) -> list[str]:
    """A trailing closure fits any parameter."""
    suffix, outer = call.children[-1], call.parent
    listed = child_of(suffix, "value_arguments")
    labels = [
        text_of(child_of(child, "value_argument_label")) or "_"
        for child in (listed.children if listed else ())
        if child.type == "value_argument"
    ]
    closures = suffix.children
    if outer is not None and outer.type == "call_expression" and _is_trailing(outer):
        closures = closures + outer.children[-1].children
    return labels + [ANY_LABEL for child in closures if child.type == "lambda_literal"]


LANGUAGES: list[Language] = [
    Language(
        name="swift",
        extensions=(".swift",),
        queries=("swift.scm",),
        read_import=_read_import,
        read_type=_read_type,
        names=frozenset(),
        operations=dict.fromkeys(["try_expression", "await_expression"], (-1, ()))
        | {"postfix_expression": (0, ())},
        constants={
            "self_expression": (THIS, ""),
            "super_expression": (THIS, "", SUPER),
            **dict.fromkeys(["line_string_literal", "multi_line_string_literal"], (NAME, "String", INSTANCE)),
        },
        special={
            "simple_identifier": _identifier,
            "call_expression": _chain,
            "navigation_expression": _chain,
            "prefix_expression": _implied_member,
            "tuple_expression": lambda node: (
                read_expression(node.named_child(0), LANGUAGES[0]) if node.named_child_count == 1 else NOTHING
            ),
            "constructor_expression": lambda node: _read_type(text_of(node.child(0))) or NOTHING,
            "as_expression": lambda node: _read_type(text_of(node.children[-1])) or NOTHING,
        },
        item_methods=frozenset({"removeFirst", "removeLast", "popLast"}),
        container_methods=frozenset({"filter", "sorted", "reversed", "dropFirst", "dropLast"}),
        nulls=frozenset({"nil"}),
        prepare=_prepare,
        idle_lines=(),
        refine=_refine,
        spellings={
            "name": lambda node: without_type_arguments(text_of(node)) if node.is_named else node.type
        },
        read_parameters=_read_parameters,
        read_arguments=_read_arguments,
        style=Style(optional_semicolons=True),
        initialisers=("init",),
        call_method="callAsFunction",
        empty_bases=frozenset(
            """Sendable Equatable Hashable Comparable Codable Decodable Encodable Identifiable Error AnyObject
            CaseIterable CustomStringConvertible CustomDebugStringConvertible""".split()
        ),
        implicit_this=True,
        home=_home,
        extension_methods=True,
        visible=_visible,
    )
]
