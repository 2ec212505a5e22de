"""Python's imports and annotations."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from posixpath import join
from typing import TYPE_CHECKING

from memlib.code.languages.rules import (
    CALL,
    INSTANCE,
    MODULE,
    NAME,
    STAR,
    SUPER,
    THIS,
    TYPE,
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
_CASTS = (b"cast", b"t.cast", b"typing.cast")
_LONGEST_TYPE = 200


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
    for candidate in _spellings(folder, *parts):
        if project.exists(candidate):
            return [candidate]
    return []


@lru_cache(maxsize=4096)
def _spellings(folder: str, *parts: str) -> list[str]:
    stem = join(folder, *parts)
    return [join(stem, "__init__.py"), *([stem + ".py", stem + ".pyi"] if parts else [])]


def _roots(path: str, project: Project) -> Iterator[str]:
    """The folders above a file that are not packages, nearest first, the root, and their source folders."""
    while path:
        path = path.rpartition("/")[0]
        if not path or not project.exists(f"{path}/__init__.py"):
            yield path
            yield f"{path}/src" if path else "src"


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
    if project.exists("__init__.py") and _is_the_root(parts[0], project):
        return _module_at("", parts[1:], project)
    ending = f"/{parts[0]}/__init__.py"
    roots = [file[: -len(ending)] for file in project.files_named("__init__.py") if file.endswith(ending)]
    roots = [root for root in roots if _may_be_installed(root, project)]
    return _module_at(roots[0], parts, project) if len(roots) == 1 else []


def _is_the_root(package: str, project: Project) -> bool:
    """A root that is a package shows its name only by importing its own modules under it."""
    text = project.text("__init__.py") or ""
    modules = re.findall(rf"\b(?:from|import) {re.escape(package)}\.([\w.]+)", text)
    return bool(modules) and all(_module_at("", module.split("."), project) for module in modules)


def _may_be_installed(root: str, project: Project) -> bool:
    """A test's stand-in for a library is not what the rest of the project imports."""
    return not project.exists(join(root, "__init__.py")) and not re.search(
        r"(^|/)(tests?|fixtures)(/|$)", root
    )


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


def _instance_of(node: Node | None) -> Expression | None:
    return _read_type(text_of(node)) if node and node.end_byte - node.start_byte <= _LONGEST_TYPE else None


def _class_of(node: Node | None) -> Expression | None:
    return (NAME, text_of(node), TYPE) if node and node.type == "identifier" else None


def _built_in_call(node: Node) -> Expression | None:
    """`super()`, `super(A, self)`, `type(a)` and `cast(A, a)`."""
    function = node.child(0)
    if function is None or function.end_byte - function.start_byte > len("typing.cast"):
        return None
    name = function.text
    if name not in (b"super", b"type", *_CASTS):
        return None
    arguments = [child for child in node.children[-1].named_children if not child.is_extra]
    if name == b"type":
        return _class_of(arguments[0]) if len(arguments) == 1 else None
    if len(arguments) != 2:
        return (THIS, "", SUPER) if name == b"super" else None
    instance = _instance_of(arguments[0])
    return (*instance, SUPER) if instance and name == b"super" else instance


def _class_attribute(node: Node) -> Expression | None:
    """`a.__class__`."""
    name = node.child(2)
    return _class_of(node.child(0)) if name and name.text == b"__class__" else None


def _generic_class(node: Node) -> Expression | None:
    """`Box[int]()`. Only its spelling tells it from `handlers[name]()` and `HANDLERS[name]()`."""
    value, parent = node.child(0), node.parent
    if value is None or value.type != "identifier" or parent is None or parent.type != "call":
        return None
    return (NAME, text_of(value)) if re.match(r"_?[A-Z]\w*[a-z]", text_of(value)) else None


def _caught(node: Node) -> Expression | None:
    """`except A as a`. After `except*` it is a group of them."""
    keyword = node.prev_sibling
    return _instance_of(node.child(0)) if keyword and keyword.text == b"except" else None


def _empty_bases(node: Node, parent: str) -> list[bytes] | None:
    return [] if parent == "class_definition" and not node.named_child_count else None


def _one_element_index(node: Node, parent: str) -> list[bytes] | None:
    """The comma of `a[b,]` makes a tuple, so it is not a formatter's."""
    if parent == "subscript" and (subscript := node.parent) is not None:
        return [b",,"] if len(subscript.children_by_field_name("subscript")) == 1 else None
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
        operations={
            "call": ("function", (CALL,)),
            "parenthesized_expression": (0, ()),
            "await": (0, ()),
            "assignment": ("right", ()),
            "list_splat": (0, ()),  # the grammar reads `*a(), b` as a call of `*a`
        },
        special={
            "call": _built_in_call,
            "attribute": _class_attribute,
            "subscript": _generic_class,
            "as_pattern": _caught,
        },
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
