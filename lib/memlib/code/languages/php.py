"""PHP's namespaces and types. A namespace is known by its declaration, so no autoloader's rules are needed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from posixpath import dirname, join, normpath
from typing import TYPE_CHECKING

from memlib.code.languages.common import child_of, declaring, nearest, packages_of, quoting_matters
from memlib.code.languages.rules import (
    CALL,
    CONTAINER,
    INSTANCE,
    ITEM,
    MODULE,
    NAME,
    SUPER,
    THIS,
    TYPE,
    Expression,
    Language,
    Style,
    split_outside_brackets,
    text_of,
)
from memlib.code.parse.scopes import MAX_STEPS, NOTHING, read_expression

if TYPE_CHECKING:
    from tree_sitter import Node

    from memlib.code.facts import Project

_ENDINGS = (".php", ".phtml")
_FILE = "/"  # before a module that is a required file
_ABSOLUTE = "."  # before a name that does not start in the file's own namespace
_RELATIVE: dict[str, Expression] = {
    "$this": (THIS, ""),
    "self": (THIS, "", TYPE),
    "static": (THIS, "", TYPE),
    "parent": (THIS, "", SUPER),
}
_LINKS = frozenset(
    """member_call_expression nullsafe_member_call_expression scoped_call_expression member_access_expression
    nullsafe_member_access_expression scoped_property_access_expression""".split()
)
_STRINGS = frozenset({"string", "encapsed_string"})
_VAGUE = frozenset({"", "array", "iterable", "object", "mixed"})  # a doc comment may say more than these
_DOC_TYPE = r"([^\s<]++(?:<[^\n$]{0,200}>\S*+)?+)"
_REQUIRED_FILE = re.compile(
    r"""\w+[\s(]*(?:(?:__DIR__|dirname\(__FILE__\))\s*\.\s*["']/|["'](?!/))([\w./-]+)["'][\s)]*"""
)


def _name(text: str) -> Expression:
    if text in _RELATIVE:
        return _RELATIVE[text]
    if text.startswith("\\"):
        return (MODULE, text.replace("\\", "."))
    return (NAME, *text.removeprefix("namespace\\").split("\\"))


def _read_import(node: Node) -> Iterator[tuple[str, Expression]]:
    if node.type != "namespace_use_clause":
        if found := _REQUIRED_FILE.fullmatch(text_of(node)[:500]):
            yield "", (MODULE, _FILE + found[1])
        return
    names = text_of(child_of(node, "qualified_name", "name"))
    if (
        (group := node.parent) is not None
        and group.type == "namespace_use_group"
        and group.parent is not None
    ):
        names = text_of(child_of(group.parent, "namespace_name")) + "\\" + names
    module = _ABSOLUTE + names.strip("\\").replace("\\", ".")
    yield text_of(node.child_by_field_name("alias")) or module.rpartition(".")[2], (MODULE, module)


def _find_module(module: str, path: str, project: Project) -> list[str]:
    if module.startswith(_FILE):
        file = normpath(join(dirname(path), module[1:]))
        return [file] if project.exists(file) else []
    namespace, _, name = module.rpartition(".")
    declared = declaring(name, _ENDINGS, project)
    around = [""] if module.startswith(_ABSOLUTE) else packages_of(path, project)
    return nearest(
        [file for each in around for file in declared.get(f"{each}.{namespace}".strip("."), ())], path
    )


def _visible(path: str, name: str, project: Project) -> list[str]:
    """A function that its namespace lacks is a global one. A class is not, and classes start with a capital."""
    declared = declaring(name, _ENDINGS, project)
    namespaces = [*packages_of(path, project), *([""] if name[:1].islower() else [])]
    return nearest(next((declared[each] for each in namespaces if each in declared), []), path)


def _read_type(text: str) -> Expression | None:
    choices = [
        each for each in split_outside_brackets(text.removeprefix("?"), "|") if each not in ("null", "false")
    ]
    if len(choices) != 1:
        return None
    if listed := re.fullmatch(
        r"(.+)\[\]|(?:array|list|iterable|non-empty-\w+)<(?:\w+,\s*)?(.+)>", choices[0]
    ):
        return (*(_read_type(listed[1] or listed[2]) or NOTHING), CONTAINER)
    name = choices[0].partition("<")[0]
    if name in ("$this", "self", "static"):
        return (THIS, "")
    return (*_name(name), INSTANCE) if re.fullmatch(r"[\w\\]+", name) else None


def _doc_above(node: Node | None) -> str:
    before = node.prev_sibling if node is not None else None
    return text_of(before) if before is not None and before.type == "comment" else ""


def _type_text(node: Node) -> str:
    if node.type == "type_list":
        return text_of(node)
    declared = text_of(node.child_by_field_name("type") or node.child_by_field_name("return_type"))
    if declared.removeprefix("?") not in _VAGUE:
        return declared
    if node.type.endswith("_parameter"):
        name, doc = text_of(node.child_by_field_name("name")), _doc_above(node.parent and node.parent.parent)
        described = re.finditer(rf"@param\s+{_DOC_TYPE}\s+(?P<name>\$\w+)", doc)
        found = next((each for each in described if each["name"] == name), None)
    else:
        found = re.search(rf"@(?:var|return)\s+{_DOC_TYPE}", _doc_above(node))
    return found[1] if found else declared


def _chain(node: Node) -> Expression:
    """Of calls and properties, as in `$a->b()->c`. A property keeps its `$`, which tells it from a method."""
    steps: Expression = ()
    while node.type in _LINKS and len(steps) <= MAX_STEPS:
        name, receiver = node.child_by_field_name("name"), node.child(0)
        if name is None or receiver is None:
            return NOTHING
        if name.type != "name" and node.type != "scoped_property_access_expression":
            return NOTHING  # the name is in a variable
        is_call = node.type.endswith("call_expression")
        node, steps = receiver, ((text_of(name), CALL) if is_call else (_property(name),)) + steps
    return NOTHING if node.type in _LINKS else read_expression(node, LANGUAGES[0]) + steps


def _property(name: Node) -> str:
    return "$" + text_of(name).removeprefix("$")


def _constant(node: Node) -> Expression:
    owner, name = node.child(0), text_of(node.children[-1])
    return read_expression(owner, LANGUAGES[0]) + (() if name == "class" else (name,))


LANGUAGES: list[Language] = [
    Language(
        name="php",
        extensions=_ENDINGS,
        queries=("php.scm",),
        read_import=_read_import,
        find_module=_find_module,
        read_type=_read_type,
        names=frozenset(),
        operations={
            "function_call_expression": ("function", (CALL,)),
            "object_creation_expression": (0, (INSTANCE,)),
            "subscript_expression": (0, (ITEM,)),
            "parenthesized_expression": (0, ()),
            "clone_expression": (0, ()),
        },
        special={
            **dict.fromkeys(
                ["name", "qualified_name", "relative_name", "variable_name", "relative_scope"],
                lambda node: _name(text_of(node)),
            ),
            **dict.fromkeys(_LINKS, _chain),
            "class_constant_access_expression": _constant,
        },
        nulls=frozenset({"null"}),
        spellings={
            "field": _property,
            "public": lambda node: text_of(node).replace("\\", "."),
            "type": _type_text,
            "returns": _type_text,
        },
        style=Style(strings=_STRINGS, special=dict.fromkeys(_STRINGS, quoting_matters)),
        initialisers=("__construct",),
        call_method="__invoke",
        members_in_body=False,
        bare_modules=True,
        modules_are_types=True,
        submodule=lambda module, name: f"{module}.{name}",
        visible=_visible,
    )
]
