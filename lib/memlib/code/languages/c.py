"""C and C++. An include takes every name of its file. Macros are symbols, and are not expanded."""

from __future__ import annotations

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath
from typing import TYPE_CHECKING

from memlib.code.languages import declarators, preprocessor
from memlib.code.languages.common import nearest, without_type_arguments
from memlib.code.languages.rules import (
    ARROW,
    CALL,
    INSTANCE,
    MODULE,
    NAME,
    POINTER,
    STAR,
    THIS,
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

_GLOBAL = "::"  # the module of a name such as `::open`
_CAST = r"(?:static|dynamic|reinterpret|const)_cast\s*<(.*)>"
_MAKER = r"(?:std::)?make_(?:unique|shared)\s*<(.*)>"


def _path(text: str) -> Expression:
    name = "".join(without_type_arguments(re.sub(r"\btemplate\b", "", text)).split())
    if not re.fullmatch(r"(::)?\w+(::~?\w+)*", name):
        return NOTHING
    names = name.split("::")
    return (NAME, *names) if names[0] else (MODULE, _GLOBAL, *names[1:])


def _read_import(node: Node) -> Iterator[tuple[str, Expression]]:
    if node.type == "preproc_include":
        yield STAR, (MODULE, text_of(node.child_by_field_name("path")))
        return
    value = _path(text_of(node.named_children[-1]))
    if node.type == "namespace_alias_definition":
        yield text_of(node.child_by_field_name("name")), value
    elif any(child.type == "namespace" for child in node.children):
        yield STAR, value
    elif value[-1] != value[-2]:  # `using Base::Base` brings in no name
        yield value[-1], value


def _find_module(module: str, path: str, project: Project) -> list[str]:
    """The compiler's search path is not known, so any folder may be on it."""
    if module == _GLOBAL:
        return [path]
    name, is_quoted = normpath(module[1:-1].replace("\\", "/")), module.startswith('"')
    if is_quoted and project.exists(beside := normpath(join(dirname(path), name))):
        return [beside]
    files = [file for file in project.files_named(basename(name)) if f"/{file}".endswith(f"/{name}")]
    on_path = [file for file in files if basename(file[: -len(name)].rstrip("/")) in ("", "include")]
    # Some `util/time.h` is not what `<time.h>` means.
    return nearest(
        files if is_quoted else on_path or (files if "/" in name and len(files) == 1 else []), path
    )


def _read_type(text: str) -> Expression | None:
    text = re.sub(
        r"\b(const|volatile|struct|union|enum|class|typename)\b|[*&]", " ", text.partition("{")[0]
    ).strip()
    pointer = re.fullmatch(r"(?s)(?:std::|boost::)?(?:unique_ptr|shared_ptr|optional)\s*<(.*)>", text)
    path = _path(split_outside_brackets(pointer[1], ",")[0] if pointer else text)
    return None if path == NOTHING else (*path, INSTANCE, *([POINTER] if pointer else []))


def _instance(node: Node) -> Expression:
    return _read_type(text_of(node.child_by_field_name("type"))) or NOTHING


def _name(node: Node) -> Expression:
    """Calling `make_unique<A>` calls the constructor of `A`."""
    maker = re.fullmatch(_MAKER, text := text_of(node))
    return _path(maker[1] if maker else text)


def _chain(start: Node) -> Expression:
    """Of calls, members and dereferences, such as `(*a).b()->c`."""
    node = start
    steps: Expression = ()
    for _ in range(MAX_STEPS):
        operator = text_of(node.child_by_field_name("operator"))
        inner = node.child_by_field_name("function") or node.child_by_field_name("argument")
        arrow = (ARROW,) if operator in ("->", "*") and inner and inner.type != "this" else ()
        if node.type == "parenthesized_expression":
            inner = node.named_child(0)
        elif node.type == "pointer_expression":
            steps = arrow + steps
        elif node.type == "field_expression":
            member = _path(text_of(node.child_by_field_name("field")))
            if member == NOTHING:
                break
            steps = arrow + member[1:] + steps
        elif node.type != "call_expression":
            return read_expression(node, _CPP) + steps
        elif inner and inner.type in ("template_function", "qualified_identifier") and (made := _made(inner)):
            return made + steps
        else:
            steps = (CALL, *steps)
        if inner is None:
            break
        node = inner
    return NOTHING


def _made(function: Node) -> Expression | None:
    match = re.fullmatch(f"{_CAST}|{_MAKER}", text_of(function))
    return match and _read_type(match[1] or f"unique_ptr<{match[2]}>")


def _macro_body(node: Node, parent: str) -> list[bytes]:
    """The grammar leaves it as one piece of text, with its spacing and comments."""
    tokens = re.findall(
        rb"""(?s)//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\]){1,4}'|\w+|[^\s\\]""",
        node.text or b"",
    )
    return [token for token in tokens if not token.startswith((b"//", b"/*"))]


_C = Language(
    name="c",
    extensions=(".c",),
    queries=("c.scm",),
    read_import=_read_import,
    find_module=_find_module,
    read_type=_read_type,
    names=frozenset({"identifier", "type_identifier", "field_identifier"}),
    constants={"this": (THIS, "")},
    special={
        **dict.fromkeys(["call_expression", "field_expression", "pointer_expression"], _chain),
        **dict.fromkeys(["qualified_identifier", "template_function", "template_type"], _name),
        **dict.fromkeys(["new_expression", "cast_expression", "compound_literal_expression"], _instance),
        "parenthesized_expression": _chain,
    },
    nulls=frozenset({"null"}),
    prepare=preprocessor.prepare,
    refine=declarators.refine,
    spellings={
        "name": declarators.spell_name,
        "name.unbound": declarators.spell_macro_call,
        "owner": declarators.spell_owner,
    },
    style=Style(special={"preproc_arg": _macro_body, "\n": lambda node, parent: []}),
)
# A `.h` file may be in either language, and the grammar of C++ reads both.
_CPP: Language = _C._replace(
    name="cpp",
    extensions=(".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tpp"),
    queries=("cpp.scm", "c.scm"),
    wrappers=frozenset({"template_declaration"}),
    initialisers=("",),
    empty_bases=frozenset({"enable_shared_from_this", "noncopyable"}),
    implicit_this=True,
    open_types=True,
)
LANGUAGES = [_C, _CPP]
