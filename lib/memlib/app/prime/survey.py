"""The facts. They hold no counts, versions or line numbers, so that everyday edits leave them true."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from memlib.app.prime.folder import Folder
from memlib.app.prime.instructions import Instructions
from memlib.app.prime.toolchains import TOOLCHAINS
from memlib.code import roles

MIN_SHARE = 0.15  # of the source files, for a language or the root folder to be named
MAX_FOLDERS = 6  # named for one role
MAX_PARTS = 4  # subfolders with a build of their own
_LANGUAGES = {
    "Python": "py",
    "JavaScript": "js jsx mjs cjs",
    "TypeScript": "ts tsx mts cts",
    "Go": "go",
    "Rust": "rs",
    "Java": "java",
    "Kotlin": "kt",
    "Scala": "scala",
    "C": "c",
    "C++": "cc cpp cxx hpp hh",
    "C#": "cs",
    "Swift": "swift",
    "Ruby": "rb",
    "PHP": "php",
    "Elixir": "ex",
    "Dart": "dart",
    "Haskell": "hs",
    "Lua": "lua",
    "Zig": "zig",
    "Vue": "vue",
    "Svelte": "svelte",
}
_LANGUAGE_OF = {f".{ending}": name for name, endings in _LANGUAGES.items() for ending in endings.split()}
_DOCS, _TOOLS = "documentation", "scripts"
_NAMED_FOLDERS = {"doc": _DOCS, "docs": _DOCS, "scripts": _TOOLS}
_TEST_DATA = ("testdata/", "fixtures/", "__mocks__/")
_LABELS = {roles.SOURCE: "source code", roles.TEST: "tests", _DOCS: _DOCS, _TOOLS: _TOOLS}
_LASTING = r"(?:^|/)(?:__init__|conftest|index|main|lib|mod|README)\.\w+$"
_PLAIN_FOLDER = r"\w[\w.+-]{0,60}/"  # any other name could pass for a part of the sentence


class Finding(NamedTuple):
    topic: str
    kind: str
    text: str  # empty if the instructions say it all
    about: list[str]


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _top(path: str) -> str:
    return path[: path.find("/") + 1]


def _landmark(paths: Iterable[str]) -> str:
    """A file that is likely to last. Anchored to a folder, a fact would be told with every file in it."""
    return min(paths, key=lambda path: (path.count("/"), not re.search(_LASTING, path), path))


class Survey:
    def __init__(self, root: str, paths: set[str], warn: Callable[[str], None]) -> None:
        self._paths, self._told = paths, Instructions(root, warn)
        self._roles = {
            path: roles.role_of(path)
            for path in paths
            if path.endswith((".h", *_LANGUAGE_OF)) and not path.startswith(".")
        }
        self._source = [
            path
            for path, role in self._roles.items()
            if role == roles.SOURCE and _top(path)[:-1] not in _NAMED_FOLDERS
        ]
        tops = sorted(top for top in set(map(_top, self._source)) if re.fullmatch(_PLAIN_FOLDER, top))
        self._folders = [Folder(root, prefix, paths, warn) for prefix in ["", *tops]]

    def findings(self) -> list[Finding]:
        builds = list(self._builds())
        manifests = [name for each in TOOLCHAINS.values() for name in each.manifests if name in self._paths]
        return [*self._languages(manifests), *builds, *self._layout()]

    def is_sure(self) -> bool:
        """Not while a build file is broken, as it is in the middle of a merge."""
        return not any(folder.unreadable for folder in self._folders)

    def _languages(self, manifests: list[str]) -> Iterator[Finding]:
        endings = Counter(os.path.splitext(path)[1] for path in self._source)
        counts = Counter(_LANGUAGE_OF[each] for each in endings.elements() if each in _LANGUAGE_OF)
        main = sorted(name for name, files in counts.items() if files >= MIN_SHARE * counts.total())
        if main:
            known = all(map(self._told.name_language, main))
            text = "" if known else f"This project is written mainly in {_listed(main)}."
            yield Finding("languages", "fact", text, manifests[:1] or [_landmark(self._source)])

    def _builds(self) -> Iterator[Finding]:
        root, *others = self._folders
        for name, toolchain in TOOLCHAINS.items():
            # Below a build of the same kind, a subfolder's is a part of it.
            folders = [root] if root.first(*toolchain.manifests) else [] if name == "make" else others
            for folder in [each for each in folders if each.first(*toolchain.manifests)][:MAX_PARTS]:
                manifest = folder.first(*toolchain.manifests)
                broken = len(folder.unreadable)
                steps = list(toolchain.steps(folder, manifest))
                if not steps or len(folder.unreadable) > broken:
                    continue
                ways = "; ".join(
                    f"{step.purpose} with `{step.runner}{step.command}`"
                    for step in steps
                    if not self._told.cover(step)
                )
                where = f"in {folder.prefix}" if folder.prefix else "from the project's root"
                text = ways and f"{toolchain.title}, {where}: {ways}."
                yield Finding(folder.prefix + name, "procedure", text, [folder.prefix + manifest])

    def _folders_by_role(self) -> dict[str, Counter[str]]:
        found: dict[str, Counter[str]] = {role: Counter() for role in _LABELS}
        for path in self._paths:
            top = _top(path)
            if not re.fullmatch(_PLAIN_FOLDER, top) or top in _TEST_DATA:
                continue
            if role := _NAMED_FOLDERS.get(top[:-1]):
                found[role][top] += 1
            elif path in self._roles:
                # Maven and Gradle keep both under src/, and Python a package.
                nested = re.match(rf"src/(?:main|test)/|src/{_PLAIN_FOLDER}", path)
                deeper = nested and (
                    nested[0] + "__init__.py" in self._paths or path.endswith((".java", ".kt", ".scala"))
                )
                folder = nested[0] if nested and deeper else top
                role = roles.role_of(folder + "x.c")
                if role == self._roles[path] and role in found:
                    found[role][folder] += 1
        return found

    def _layout(self) -> Iterator[Finding]:
        by_role = self._folders_by_role()
        clauses, about = [], []
        at_root = sum("/" not in path for path in self._source) >= MIN_SHARE * len(self._source)
        for role, counts in by_role.items():
            largest = sorted(sorted(counts, key=lambda folder: (-counts[folder], folder))[:MAX_FOLDERS])
            if untold := [folder for folder in largest if not self._told.name_folder(folder)]:
                places = ["the root folder", *untold] if role == roles.SOURCE and at_root else untold
                partly = "also " if untold != largest else "mostly " if len(counts) > MAX_FOLDERS else ""
                clauses.append(f"{_LABELS[role]} {partly}in {_listed(places)}")
                about += [_landmark(path for path in self._paths if path.startswith(top)) for top in untold]
        if any(by_role.values()):
            text = f"Project layout: {'; '.join(clauses)}." if clauses else ""
            yield Finding("layout", "fact", text, about)
