"""The packages that Java and Kotlin share. One is known by its declaration, whatever folder holds it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlib.code.languages.common import declaring, nearest, packages_of
from memlib.code.languages.rules import EXTENSION, MODULE, NAME, STAR, Expression

if TYPE_CHECKING:
    from memlib.code.facts import Project

_ENDINGS = (".java", ".kt", ".kts")


def qualified(names: list[str]) -> Expression:
    """Packages are in lower case, so the first capital starts the type."""
    at = next((at for at, name in enumerate(names) if name[:1].isupper()), len(names) - 1)
    return (MODULE, ".".join(names[: at + 1]), *names[at:]) if at else (NAME, *names)


def starred(names: list[str]) -> Expression:
    """The package or the type of an import that ends in `.*`."""
    return (MODULE, ".".join([*names, "*"])) if "".join(names).islower() else qualified(names)


def find_module(module: str, path: str, project: Project) -> list[str]:
    """The file of a type or a function. Importing a whole package depends on no file in particular."""
    package, _, name = module.rpartition(".")
    for key in () if name == "*" else (name, EXTENSION + name):
        if files := declaring(key, _ENDINGS, project).get(package):
            return nearest(files, path)
    return []


def visible(path: str, name: str, project: Project) -> list[str]:
    """One file for a type, and for a function all that hold an overload."""
    declared = declaring(name, _ENDINGS, project)
    if not declared:
        return []
    stars = [star[1][:-2] for star in project.export(path, STAR) or () if star[1].endswith(".*")]
    packages = [*_imported_from(path, name, project), *packages_of(path, project), *stars]
    found = [declared[package] for package in dict.fromkeys(packages) if package in declared]
    if name[:1].isupper():
        return next(filter(None, (nearest(files, path) for files in found)), [])
    return [file for files in found for file in files]


def _imported_from(path: str, name: str, project: Project) -> list[str]:
    entry = project.export(path, name.removeprefix(EXTENSION))
    is_import = entry and entry[0] == "alias" and entry[1] and entry[1][0] == MODULE
    return [entry[1][1].rpartition(".")[0]] if is_import else []
