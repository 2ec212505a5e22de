"""Python's imports and annotations."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from posixpath import dirname, join
from typing import TYPE_CHECKING

from memlib.code.languages.rules import (
    CALL,
    INSTANCE,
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

    from memlib.code.facts import Project

_TRANSPARENT = {"Optional", "Union", "Final", "ClassVar", "Annotated"}


def _read_import(node: Node) -> Iterator[tuple[str, Expression]]:
    source = "".join(text_of(node.child_by_field_name("module_name")).split())
    names = node.children_by_field_name("name")
    if source and not names:
        yield STAR, (MODULE, source)
    for item in names:
        name = text_of(item.child_by_field_name("name") or item)
        alias = text_of(item.child_by_field_name("alias"))
        if source:
            yield alias or name, (MODULE, source, name)
        elif alias or "." not in name:
            yield alias or name, (MODULE, name)
        else:
            package = name.partition(".")[0]
            yield package, (MODULE, package)
            yield "", (MODULE, name)


def _submodule(module: str, name: str) -> str:
    return module + name if module.endswith(".") else f"{module}.{name}"


def _module_at(folder: str, parts: list[str], project: Project) -> list[str]:
    stem = join(folder, *parts)
    for candidate in [join(stem, "__init__.py"), *([stem + ".py", stem + ".pyi"] if parts else [])]:
        if project.exists(candidate):
            return [candidate]
    return []


def _roots(path: str, project: Project) -> Iterator[str]:
    """The folders above a file that are not packages, nearest first, and their source folders."""
    while path:
        path = dirname(path)
        if not project.exists(join(path, "__init__.py")):
            yield path
            yield join(path, "src")


def _find_module(module: str, path: str, project: Project) -> list[str]:
    name = module.lstrip(".")
    parts = name.split(".") if name else []
    if dots := len(module) - len(name):
        folders = path.split("/")
        return _module_at("/".join(folders[:-dots]), parts, project) if dots <= len(folders) else []
    if not parts or parts[0] in sys.stdlib_module_names:
        return []
    for root in _roots(path, project):
        if found := _module_at(root, parts, project):
            return found
    # The root may itself be the package, whose name is then not known.
    if len(parts) > 1 and project.exists("__init__.py") and (found := _module_at("", parts[1:], project)):
        return found
    ending = f"/{parts[0]}/__init__.py"
    roots = [file[: -len(ending)] for file in project.files_named("__init__.py") if file.endswith(ending)]
    roots = [root for root in roots if _may_be_installed(root, project)]
    return _module_at(roots[0], parts, project) if len(roots) == 1 else []


def _may_be_installed(root: str, project: Project) -> bool:
    """A test's stand-in for a library is not what the rest of the project imports."""
    return not project.exists(join(root, "__init__.py")) and not re.search(r"(^|/)(tests?|fixtures)(/|$)", root)


def _read_type(text: str) -> Expression | None:
    text, steps = re.sub(r"[\"'\s]", "", text), [INSTANCE]
    while True:
        choices = [part for part in split_outside_brackets(text, "|") if part != "None"]
        match = re.fullmatch(r"([\w.]+)(?:\[(.*)\])?", choices[0]) if len(choices) == 1 else None
        if not match:
            return None
        names = match[1].split(".")
        if names[-1] == "Self":
            return (THIS, "") if steps else None
        if not match[2] or names[-1] not in {*_TRANSPARENT, "type", "Type"}:
            return (NAME, *names, *steps)
        if names[-1] not in _TRANSPARENT:
            steps = []
        arguments = split_outside_brackets(match[2], ",")
        text = "|".join(filter(None, arguments)) if names[-1] == "Union" else arguments[0]


def _super_call(node: Node) -> Expression | None:
    function = node.child(0)
    if function is None or function.end_byte - function.start_byte != 5 or function.text != b"super":
        return None
    arguments = node.child_by_field_name("arguments")
    if arguments is not None and arguments.named_child_count == 2:
        return (NAME, *text_of(arguments.named_child(0)).split("."), INSTANCE, SUPER)
    return (THIS, "", SUPER)


def _empty_bases(node: Node, parent: str) -> list[bytes] | None:
    return [] if parent == "class_definition" and not node.named_child_count else None


def _one_element_index(node: Node, parent: str) -> list[bytes] | None:
    """The comma of `a[b,]` makes a tuple, so it is not a formatter's."""
    if parent == "subscript" and (subscript := node.parent) is not None:
        return [b"tuple,"] if len(subscript.children_by_field_name("subscript")) == 1 else None
    return None


_TUPLES = "tuple expression_list pattern_list tuple_pattern"

LANGUAGES = [
    Language(
        name="python",
        extensions=(".py", ".pyi", ".pyw"),
        queries=("python.scm",),
        read_import=_read_import,
        find_module=_find_module,
        read_type=_read_type,
        members={"attribute": ("object", "attribute")},
        operations={"call": ("function", (CALL,)), "parenthesized_expression": (0, ()), "await": (0, ())},
        special={"call": _super_call},
        nulls=frozenset({"none"}),
        style=Style(
            strings=frozenset({"string"}),
            loose_parentheses=frozenset(
                f"parenthesized_expression import_from_statement with_clause {_TUPLES}".split()
            ),
            groups=frozenset(
                "block binary_operator boolean_operator comparison_operator unary_operator not_operator "
                f"conditional_expression lambda await named_expression yield return_statement {_TUPLES}".split()
            ),
            optional_semicolons=True,
            docstring_parents=frozenset({"module", "block", "expression_statement"}),
            special={"argument_list": _empty_bases, ",": _one_element_index},
        ),
        wrappers=frozenset({"decorated_definition"}),
        initialisers=("__init__",),
        call_method="__call__",
        empty_bases=frozenset({"object", "Generic", "Protocol", "ABC"}),
        private_prefix="_",
        submodule=_submodule,
    )
]
