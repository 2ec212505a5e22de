"""Which file a name means in C#. A namespace is known by its declaration, whatever folder holds it."""

from __future__ import annotations

from collections.abc import Iterator
from posixpath import dirname
from typing import TYPE_CHECKING

from memlib.code.languages.common import declaring, nearest, packages_of
from memlib.code.languages.rules import EXPORTED, EXTENSION, PARTIAL, STAR

if TYPE_CHECKING:
    from memlib.code.facts import Project

GLOBAL_USING = EXPORTED + "using "
_ENDINGS = (".cs",)


def find_module(module: str, path: str, project: Project) -> list[str]:
    """The file of a type, whose name may start inside any namespace around the file. A namespace has none."""
    namespace, _, name = module.rpartition(".")
    declared = declaring(name, _ENDINGS, project)
    for around in _around(path, project) if declared else ():
        if files := declared.get(".".join(filter(None, [around, namespace]))):
            return _one(files, name, path, project)
    return []


def visible(path: str, name: str, project: Project) -> list[str]:
    declared = declaring(name, _ENDINGS, project)
    if not declared:
        return []
    near = [declared[namespace] for namespace in _around(path, project) if namespace in declared]
    used = [
        file for namespace, files in declared.items() if _is_used(namespace, path, project) for file in files
    ]
    if name.startswith(EXTENSION):
        return list(dict.fromkeys([*(file for files in near for file in files), *used]))
    return _one(near[0] if near else used, name, path, project)


def home(path: str, name: str, project: Project) -> str:
    """Of a partial type's files in one project, the one with the shortest name: `Cart.cs` before `Cart.Designer.cs`."""
    if name not in (project.export(path, PARTIAL) or ()):
        return path
    own, declared = _project_file(path, project), declaring(name, _ENDINGS, project)
    parts = [
        file
        for namespace in packages_of(path, project)
        for file in declared.get(namespace, ())
        if name in (project.export(file, PARTIAL) or ()) and _project_file(file, project) == own
    ]
    return min(parts, key=len, default=path)


def _one(files: list[str], name: str, path: str, project: Project) -> list[str]:
    return nearest(list(dict.fromkeys(home(file, name, project) for file in files)), path)


def _around(path: str, project: Project) -> Iterator[str]:
    """The file's namespaces and those that hold them, innermost first."""
    for namespace in reversed(packages_of(path, project)):
        while namespace:
            yield namespace
            namespace = namespace.rpartition(".")[0]
    yield ""


def _is_used(namespace: str, path: str, project: Project) -> bool:
    used = [star[1] for star in project.export(path, STAR) or ()]
    if namespace in used or any(
        f"{around}.{each}" == namespace for around in _around(path, project) for each in used
    ):
        return True
    own = _project_file(path, project)
    if any(_project_file(file, project) == own for file in project.files_exporting(GLOBAL_USING + namespace)):
        return True
    return bool(own) and f'<Using Include="{namespace}"' in (project.text(own) or "")


def _project_file(path: str, project: Project) -> str:
    while path:
        path = dirname(path)
        for file in project.files_in(path):
            if file.endswith(".csproj"):
                return file
    return ""
