"""Rust's `use` and `mod`, and the files and crates that they lead to.

A module is spelt from `self` (the file), `super`, `crate`, a crate's name, or `./` and a `#[path]`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from posixpath import basename, dirname, join, normpath
from typing import TYPE_CHECKING

from memlib.base.toml import load_toml
from memlib.code.languages.rules import MODULE, NAME, STAR, Expression, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

    from memlib.code.facts import Project

_ROOTS = ("lib.rs", "main.rs")
# Each file directly in one of these is a crate.
_CRATE_FOLDERS = ("tests", "examples", "benches", "src/bin")


def path_of(names: list[str]) -> Expression:
    """`super` is a name, which each inline module binds."""
    if names[0] == "self" and len(names) > 1:
        return (NAME, *names[1:])
    if not names[0] and len(names) > 1:
        return (MODULE, *names[1:])
    return (MODULE if names[0] in ("crate", "self") else NAME, *names)


def read_import(node: Node) -> Iterator[tuple[str, Expression]]:
    name = text_of(node.child_by_field_name("name"))
    if node.type == "declaration_list":
        yield "super", (MODULE, "self", *_inline_modules(node)[:-1])
    elif node.type == "extern_crate_declaration":
        yield (
            text_of(node.child_by_field_name("alias")) or name,
            (MODULE, "crate" if name == "self" else name),
        )
    elif node.type == "mod_item":
        module = _stated_path(node) or "::".join(["self", *_inline_modules(node), name])
        yield "" if name in _namesakes(text_of(node.parent)) else name, (MODULE, module)
    else:
        used = list(_used(node.child_by_field_name("argument")))
        bound = {name for name, _ in used}
        for name, names in used:
            value = path_of(names)
            yield name, (MODULE, *value[1:]) if value[1] in bound else value


@lru_cache(maxsize=1)
def _namesakes(source: str) -> frozenset[str]:
    """`mod parse; pub use parse::parse;` leaves the name to the function."""
    return frozenset(re.findall(r"\buse (?:self::)?(\w+)::(?:\{[^;]*)?\b\1\s*[,;}]", source))


def _used(tree: Node | None) -> Iterator[tuple[str, list[str]]]:
    pending: list[tuple[Node | None, list[str]]] = [(tree, [])]
    while pending:
        node, before = pending.pop()
        if node is None or node.is_extra:
            continue
        if node.type == "use_list":
            pending += [(child, before) for child in reversed(node.named_children)]
            continue
        written = (
            node.child_by_field_name("path") if node.type in ("scoped_use_list", "use_as_clause") else node
        )
        names = before + "".join(text_of(written).split()).split("::")
        if node.type == "scoped_use_list":
            pending.append((node.child_by_field_name("list"), names))
            continue
        is_star = names[-1] == "*"
        if len(names) > 1 and names[-1] in ("self", "*"):
            names.pop()
        name = STAR if is_star else text_of(node.child_by_field_name("alias")) or names[-1]
        yield "" if name == "_" else name, names


def _inline_modules(start: Node) -> list[str]:
    names, node = [], start.parent
    while node is not None:
        if node.type == "mod_item":
            names.append(text_of(node.child_by_field_name("name")))
        node = node.parent
    return names[::-1]


def _stated_path(module: Node) -> str:
    node = module.prev_sibling
    while node is not None and (node.type == "attribute_item" or node.is_extra):
        if stated := re.match(r'#\[\s*path\s*=\s*"(.+)"', text_of(node)):
            return "./" + stated[1]
        node = node.prev_sibling
    return ""


def submodule(module: str, name: str) -> str:
    return f"{module}::{name}"


def find_module(module: str, path: str, project: Project) -> list[str]:
    head, *names = module.split("::")
    if not head.startswith("./") and not head.islower():
        return []
    file = _start(head, path, project)
    while file and names:
        if names[0] == "super":
            file, names = _parent(file, project), names[1:]
        else:
            file, names = _descendant(file, names, project), []
    return [file] if file else []


def _start(head: str, path: str, project: Project) -> str | None:
    if head.startswith("./"):
        return _first([normpath(join(dirname(path), head))], project)
    if head == "super":
        return _parent(path, project)
    if head == "crate":
        while parent := _parent(path, project):
            path = parent
    return path if head in ("self", "crate") else _library(head, path, project) or _child(path, head, project)


def _child(path: str, name: str, project: Project) -> str | None:
    """For a `mod` that is hidden in a macro. A file may be named after an outside crate, which comes first."""
    home = _package(path, project)
    if name in ("std", "core", "alloc") or (home is not None and name in _manifest(home, project)[2]):
        return None
    return _descendant(path, [name], project)


def _first(files: list[str], project: Project) -> str | None:
    return next(filter(project.exists, files), None)


def _is_crate(path: str, project: Project) -> bool:
    folder = dirname(path)
    if basename(path) in _ROOTS:
        return True
    if basename(path) == "build.rs" and project.exists(join(folder, "Cargo.toml")):
        return True
    return any(
        f"/{folder}".endswith("/" + name) and project.exists(folder.removesuffix(name) + "Cargo.toml")
        for name in _CRATE_FOLDERS
    )


def _descendant(path: str, names: list[str], project: Project) -> str | None:
    owns_folder = basename(path) == "mod.rs" or _is_crate(path, project)
    stem = join(dirname(path) if owns_folder else path.removesuffix(".rs"), *names)
    return _first([stem + ".rs", stem + "/mod.rs"], project)


def _parent(path: str, project: Project) -> str | None:
    """Where there is a choice, as between lib.rs and main.rs, the one that declares the module."""
    if _is_crate(path, project):
        return None
    stem = dirname(path) if basename(path) == "mod.rs" else path.removesuffix(".rs")
    folder, name = dirname(stem), basename(stem)
    choices = [folder + ".rs", *(join(folder, file) for file in ("mod.rs", *_ROOTS))]
    files = [file for file in choices if file != path and project.exists(file)]
    if len(files) > 1:
        files = [
            file for file in files if (project.export(file, name) or ())[1:2] == ((MODULE, f"self::{name}"),)
        ]
    return files[0] if files else None


def _package(path: str, project: Project) -> str | None:
    while path:
        path = dirname(path)
        if project.exists(join(path, "Cargo.toml")):
            return path
    return None


def _manifest(folder: str, project: Project) -> tuple[str, str, dict[str, str]]:
    return _read_manifest(project.text(join(folder, "Cargo.toml")) or "")


@lru_cache(maxsize=1024)
def _read_manifest(text: str) -> tuple[str, str, dict[str, str]]:
    """The package's name, its library's file, and the package behind each crate name, if it may be local."""
    try:
        manifest = load_toml(text)
        package, library = str(manifest.get("package", {}).get("name", "")), manifest.get("lib", {})
        crates = {
            name.replace("-", "_"): str(source.get("package", name))
            if isinstance(source, dict) and ("path" in source or "workspace" in source)
            else ""
            for table in (manifest, *manifest.get("target", {}).values())
            for kind in ("dependencies", "dev-dependencies", "build-dependencies")
            for name, source in table.get(kind, {}).items()
        }
        crates[str(library.get("name", package.replace("-", "_")))] = package
        return package, str(library.get("path", "src/lib.rs")), crates
    except (ValueError, AttributeError, RecursionError):
        return "", "", {}


def _library(name: str, path: str, project: Project) -> str | None:
    home = _package(path, project)
    package = _manifest(home, project)[2].get(name) if home is not None else None
    if home is None or not package:
        return None
    folders = [home]
    if _manifest(home, project)[0] != package:
        folders = [dirname(file) for file in project.files_named("Cargo.toml")]
        folders = [folder for folder in folders if _manifest(folder, project)[0] == package]
    if len(folders) != 1:
        return None
    return _first([normpath(join(folders[0], _manifest(folders[0], project)[1]))], project)


def macro_files(path: str, name: str, project: Project) -> list[str]:
    """The only file of the package with a macro of that name: `#[macro_use]` needs no import."""
    if not name.endswith("!"):
        return []
    home = _package(path, project)
    files = [file for file in project.files_exporting(name) if _package(file, project) == home]
    files = [file for file in files if "/tests/" in f"/{path}" or "/tests/" not in f"/{file}"]
    return files if len(files) == 1 else []
