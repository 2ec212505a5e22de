"""Go's packages, modules and types."""

from __future__ import annotations

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath
from typing import TYPE_CHECKING

from memlib.code.languages.rules import (
    CALL,
    CONTAINER,
    INSTANCE,
    ITEM,
    MODULE,
    NAME,
    PUBLIC,
    STAR,
    UNKNOWN,
    Expression,
    Language,
    Style,
    text_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from memlib.code.facts import Project

_PLATFORMS = frozenset(
    "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 windows zos "
    "386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm".split()
)
_USUAL_TAGS = r"linux|unix|amd64|cgo|gc|go1\.\d+"


def _read_import(node: Node) -> Iterator[tuple[str, Expression]]:
    module = text_of(node.child_by_field_name("path")).strip('"`')
    name = text_of(node.child_by_field_name("name")) or _usual_name(module)
    yield {".": STAR, "_": ""}.get(name, name), (MODULE, module)


def _usual_name(module: str) -> str:
    """As goimports assumes: `a/go-yaml.v2` and `a/yaml/v2` are both `yaml`."""
    last = re.sub(r"/v(?:[2-9]|\d\d+)$", "", module).rpartition("/")[2]
    return re.split(r"\W", last.removeprefix("go-"))[0]


def _folder_of(module: str, path: str, project: Project) -> str | None:
    """In the module with the longest name that fits; of two such, in the one around the importer."""
    if module.startswith("."):
        return normpath(join(dirname(path), module))
    found = []
    for manifest in project.files_named("go.mod"):
        declared = re.search(r'(?m)^\s*module\s+"?([^\s"]+)', project.text(manifest) or "")
        if declared and f"{module}/".startswith(declared[1] + "/"):
            root = manifest.removesuffix("go.mod")
            rank = (len(declared[1]), len(root) if path.startswith(root) else -1)
            found.append((rank, normpath(root + "." + module[len(declared[1]) :])))
    found.sort(reverse=True)
    return found[0][1] if len(found) == 1 or (found and found[0][0] != found[1][0]) else None


def _package(path: str, project: Project) -> str:
    return str((project.export(path, PUBLIC) or [""])[-1])


def _constraint(path: str, project: Project) -> str:
    """When the file is built, by its name or else by its `//go:build` line."""
    words = basename(path).removesuffix(".go").removesuffix("_test").split("_")[1:][-2:]
    if words and words[-1] in _PLATFORMS:
        return " && ".join(word for word in words if word in _PLATFORMS)
    line = str((project.export(path, PUBLIC) or [""])[0])
    return line.partition(" ")[2].strip()


def _holds(constraint: str) -> bool:
    """In the usual build: Linux on amd64, without tags."""
    text = re.sub(r"[\w.]+", lambda tag: "01"[bool(re.fullmatch(_USUAL_TAGS, tag[0]))], constraint[:500])
    text = "(" + "".join(text.split()) + ")"
    while inner := re.search(r"\(([^()]*)\)", text):
        choices = inner[1].replace("!0", "1").replace("!1", "0").split("||")
        text = text.replace(inner[0], "01"[any("0" not in choice for choice in choices)])
    return text == "1"


def _find_module(module: str, path: str, project: Project) -> list[str]:
    """The files of the usual build come first, so that theirs are the definitions to be found."""
    folder = _folder_of(module, path, project)
    if folder is None:
        return []
    files = [
        file
        for file in project.files_in("" if folder == "." else folder)
        if file.endswith(".go") and not file.endswith("_test.go") and _package(file, project) != "main"
    ]
    return sorted(files, key=lambda file: not _holds(_constraint(file, project)))


def _visible(path: str, name: str, project: Project) -> list[str]:
    """The rest of the package. Of variants for several builds, the one that is built with this file."""
    folder, package = dirname(path), _package(path, project)
    files = [
        file
        for file in project.files_exporting(name)
        if dirname(file) == folder
        and file.endswith(".go")
        and (path.endswith("_test.go") or not file.endswith("_test.go"))
        and _package(file, project) == package
        and project.export(file, name)[0] != "alias"
    ]
    if len(files) < 2:
        return files
    own = _constraint(path, project)
    alike = [file for file in files if _constraint(file, project) == own]
    return alike or [file for file in files if _holds(own) and _holds(_constraint(file, project))]


def _read_type(text: str) -> Expression | None:
    """Slices, arrays and maps are containers."""
    match = re.fullmatch(r"((?:[*(\s]|(?:map)?\[[^][]*\])*)([\w.]+)(?:\[.*\])?[)\s]*", text, re.DOTALL)
    if not match or match[2] == "map":
        return None
    return (NAME, *match[2].split("."), INSTANCE, *[CONTAINER] * match[1].count("["))


def _of_its_type(node: Node) -> Expression:
    return _read_type(text_of(node.child_by_field_name("type"))) or (UNKNOWN, "")


def _allocation(node: Node) -> Expression | None:
    function, arguments = node.child(0), node.child_by_field_name("arguments")
    if function is None or function.type != "identifier" or function.text not in (b"new", b"make"):
        return None
    return (
        _read_type(text_of(arguments.named_child(0))) if arguments and arguments.named_child_count else None
    )


def _type_name(node: Node) -> Expression:
    """The `B` of `a.B` is not this package's."""
    qualified = node.parent is not None and node.parent.type == "qualified_type"
    return (UNKNOWN, "") if qualified else (NAME, text_of(node))


LANGUAGES = [
    Language(
        name="go",
        extensions=(".go",),
        queries=("go.scm",),
        read_import=_read_import,
        find_module=_find_module,
        read_type=_read_type,
        names=frozenset({"identifier", "package_identifier"}),
        members={"selector_expression": ("operand", "field"), "qualified_type": ("package", "name")},
        operations={
            "call_expression": ("function", (CALL,)),
            "type_conversion_expression": ("type", (CALL,)),
            "index_expression": ("operand", (ITEM,)),
            "slice_expression": ("operand", ()),
            "unary_expression": ("operand", ()),
            "generic_type": ("type", ()),
            "parenthesized_expression": (0, ()),
        },
        special={
            "call_expression": _allocation,
            "composite_literal": _of_its_type,
            "type_assertion_expression": _of_its_type,
            "type_identifier": _type_name,
        },
        style=Style(
            strings=frozenset({"interpreted_string_literal", "raw_string_literal"}),
            groups=frozenset({"statement_list"}),
            optional_semicolons=True,
        ),
        empty_bases=frozenset({"Mutex", "RWMutex"}),
        members_in_body=False,
        open_types=True,
        visible=_visible,
    )
]
