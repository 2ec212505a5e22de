"""Rust's types and expressions."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memlib.code.languages import rust_modules
from memlib.code.languages.rules import (
    CALL,
    CONTAINER,
    INSTANCE,
    ITEM,
    NAME,
    THIS,
    TYPE,
    UNKNOWN,
    Expression,
    Language,
    Style,
    split_outside_brackets,
    text_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_NOTHING = (UNKNOWN, "")
_POINTERS = {"Box", "Rc", "Arc", "Pin", "Cow"}
_CONTAINERS = {"Option", "Result", "Vec", "VecDeque"}
_CHAIN_TOKENS = {"identifier", "self", "super", "crate", "token_tree", ".", "::", "?"}
_MAX_TOKENS = 24  # of one expression in a macro
_MAX_MACRO_BYTES = 4000  # a longer one is a table of data
# Their arguments are known to be expressions. Those of another may be patterns, definitions or quoted code.
_PLAIN_MACROS = (
    r"(debug_)?assert(_eq|_ne)?|e?print(ln)?|write(ln)?|format(_args)?|vec|dbg|panic|unreachable|"
    r"trace|debug|info|warn|error|bail|ensure|anyhow"
)


def _path(names: list[str]) -> Expression:
    return (THIS, "", TYPE, *names[1:]) if names[0] == "Self" else rust_modules.path_of(names)


def _read_type(text: str) -> Expression | None:
    containers: list[str] = []
    while True:
        text = re.sub(r"^(?:[&\s]|'\w+|(?:mut|dyn|impl)\b)+", "", text)
        first = split_outside_brackets(text.replace("->", ""), "+")[0]
        if listed := re.fullmatch(r"\[([^;]+)(?:;.*)?\]", first):
            text, containers = listed[1], [*containers, CONTAINER]
            continue
        match = re.fullmatch(r"([\w:]+?)(?:(?:::)?<(.*)>)?", first, re.DOTALL)
        if not match:
            # It leads nowhere, but keeps the methods of `impl T for (A, B)` apart from the file's functions.
            return (NAME, re.sub(r"[\s.:]", "", text), INSTANCE, *containers)
        names = match[1].split("::")
        arguments = [part for part in split_outside_brackets(match[2] or "", ",") if part[:1] not in "'"]
        if not arguments or names[-1] not in _POINTERS | _CONTAINERS:
            return (THIS, "", *containers) if names == ["Self"] else (*_path(names), INSTANCE, *containers)
        text = arguments[0]
        if names[-1] in _CONTAINERS:
            containers = [*containers, CONTAINER]


def _spell(node: Node) -> str:
    """A field, a method and a macro may share a name, so a field is `#name` and a macro `name!`."""
    name = text_of(node)
    if (parent := node.parent) is None:
        return name
    if parent.type == "ordered_field_declaration_list":
        return f"#{parent.children_by_field_name('type').index(node)}"
    if parent.type == "field_declaration" or (parent.type == "field_expression" and not _is_called(parent)):
        return "#" + name
    return name + "!" if parent.type == "macro_definition" else name


def _is_called(node: Node) -> bool:
    return node.parent is not None and node.parent.type in ("call_expression", "generic_function")


def _identifier(node: Node) -> Expression:
    return _path([text_of(node)])


def _type_name(node: Node) -> Expression:
    """The `B` of `a::B` and the `Item` of `Iterator<Item = A>` are not names in scope."""
    parent = node.parent
    if parent is not None and parent.type in ("scoped_type_identifier", "type_binding"):
        return _NOTHING if parent.child_by_field_name("name") == node else _identifier(node)
    return _identifier(node)


def _scoped(node: Node) -> Expression | None:
    text = text_of(node)
    return _path(text.split("::")) if re.fullmatch(r"[\w:]+", text) else None


def _macro(mark: Node) -> Expression:
    return (NAME, text_of(mark.prev_sibling).removeprefix("crate::") + "!")


def _call_in_macro(parenthesis: Node) -> Expression:
    """From the last parenthesis of `a::b().c.d(`, back to its start."""
    macro = parenthesis.parent
    while macro is not None and macro.type == "token_tree":
        macro = macro.parent
    if macro is None or macro.end_byte - macro.start_byte > _MAX_MACRO_BYTES:
        return _NOTHING
    if not re.fullmatch(_PLAIN_MACROS, text_of(macro.child(0)).rpartition("::")[2]):
        return _NOTHING
    written, node = "", parenthesis.parent
    for _ in range(_MAX_TOKENS):
        node = node.prev_sibling if node is not None else None
        if node is None or node.type not in _CHAIN_TOKENS:
            break
        text = text_of(node)
        written = ("()" if text.startswith("(") else text) + written
    match = re.fullmatch(r"(\w+(?:::\w+)*)((?:\(\)|\?|\.\w+)*)", written)
    if not match or node is None or node.type == "fn" or _is_bound_in(macro, match[1]):
        return _NOTHING
    steps = re.findall(r"\(\)|\?|\.\w+", match[2])
    head = (THIS, "") if match[1] == "self" else _path(match[1].split("::"))
    return (*head, *map(_step, steps, [*steps[1:], "()"]))


def _step(written: str, following: str) -> str:
    return {"()": CALL, "?": ITEM}.get(written) or written.replace(".", "" if following == "()" else "#")


def _is_bound_in(macro: Node, name: str) -> bool:
    """By a closure, a `let`, a loop or a match arm among the tokens."""
    text = text_of(macro)
    return bool(
        re.search(rf"(\||\blet |\bfor )[\w\s,&(:]{{0,80}}\b{name}\b(?![.(:]\S)|\b{name}\W{{0,9}}=>", text)
    )


LANGUAGES = [
    Language(
        name="rust",
        extensions=(".rs",),
        queries=("rust.scm",),
        read_import=rust_modules.read_import,
        find_module=rust_modules.find_module,
        read_type=_read_type,
        names=frozenset(),
        members={"field_expression": ("value", "field"), "scoped_identifier": ("path", "name")},
        operations={
            "call_expression": ("function", (CALL,)),
            "struct_expression": ("name", (INSTANCE,)),
            "try_expression": (0, (ITEM,)),
            "generic_function": ("function", ()),
            "generic_type": ("type", ()),
            "generic_type_with_turbofish": ("type", ()),
            "reference_expression": ("value", ()),
            "await_expression": (0, ()),
            "parenthesized_expression": (0, ()),
        },
        constants={"self": (THIS, "")},
        special={
            "identifier": _identifier,
            "type_identifier": _type_name,
            "scoped_identifier": _scoped,
            "scoped_type_identifier": _scoped,
            "!": _macro,
            "(": _call_in_macro,
        },
        spellings=dict.fromkeys(("name", "variable", "member"), _spell),
        item_methods=frozenset({"unwrap", "expect", "unwrap_or", "unwrap_or_else", "unwrap_or_default"}),
        container_methods=frozenset(
            "as_ref as_mut clone iter iter_mut into_iter ok ok_or ok_or_else map_err context with_context".split()
        ),
        style=Style(
            strings=frozenset({"string_literal", "raw_string_literal"}), loose_commas=frozenset({"match_arm"})
        ),
        preludes=frozenset({"attribute_item"}),
        empty_bases=frozenset(
            "Clone Copy Debug Default Display Drop Eq Error From FromStr Hash Ord PartialEq PartialOrd Send Sized "
            "Sync TryFrom".split()
        ),
        members_in_body=False,
        bare_modules=True,
        open_types=True,
        submodule=rust_modules.submodule,
        visible=rust_modules.macro_files,
    )
]
