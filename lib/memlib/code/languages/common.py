"""What the rules of several languages share."""

from __future__ import annotations

import re
from posixpath import commonpath, dirname
from typing import TYPE_CHECKING

from memlib.code.languages.rules import EXTENSION, PUBLIC

if TYPE_CHECKING:
    from tree_sitter import Node

    from memlib.code.facts import Project


def child_of(node: Node, *kinds: str) -> Node | None:
    for child in node.children:
        if child.type in kinds:
            return child
    return None


def quoting_matters(node: Node, parent: str) -> list[bytes] | None:
    """For `Style.special`, where only a string in double quotes has escapes and interpolation."""
    text = node.text or b""
    return [text] if re.search(rb"[\\$]|#[{@]", text) else None


def packages_of(path: str, project: Project) -> list[str]:
    """The packages or namespaces that a file declares."""
    return project.export(path, PUBLIC) or [""]


def declaring(name: str, endings: tuple[str, ...], project: Project) -> dict[str, list[str]]:
    """The files that define a name, by their package."""
    return project.shared(_declaring, name, endings)


def _declaring(name: str, endings: tuple[str, ...], project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for file in project.files_exporting(name):
        if file.endswith(endings) and (
            name.startswith(EXTENSION) or project.export(file, name)[0] != "alias"
        ):
            for package in packages_of(file, project):
                found.setdefault(package, []).append(file)
    return found


def nearest(files: list[str], path: str) -> list[str]:
    """The one that shares the most folders with `path`, or none if that does not decide."""
    if len(files) < 2:
        return files
    shared = [len(commonpath([dirname(file), dirname(path)])) for file in files]
    most = max(shared, default=0)
    return [files[shared.index(most)]] if shared.count(most) == 1 else []


def without_type_arguments(text: str) -> str:
    if "<" not in text:
        return text
    kept, depth = [], 0
    for character in text:
        depth += character == "<"
        if not depth:
            kept.append(character)
        depth -= character == ">" and depth > 0
    return "".join(kept)
