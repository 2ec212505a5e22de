"""Which file an import means: by its path, by tsconfig's aliases, or as a package of the same repository."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from posixpath import dirname, join, normpath, splitext
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from memlib.code.facts import Project

_TYPED = (".ts", ".tsx", ".mts", ".cts")
_UNTYPED = (".js", ".jsx", ".mjs", ".cjs")
_MAX_EXTENDS = 8
_CONFIG_DIR = "${configDir}"
# Frameworks set these in a tsconfig that they generate, and git ignores. For each, a config file and the folders.
_FRAMEWORK_ALIASES: dict[str, dict[str, tuple[str, ...]]] = {
    "$lib": {"svelte.config": ("src/lib",)},
    "~": {"nuxt.config": ("app", "")},
    "@": {"nuxt.config": ("app", ""), "vue.config": ("src",)},
}


def find_module(module: str, path: str, project: Project) -> list[str]:
    is_relative = module.startswith(".")
    places = [join(dirname(path), module)] if is_relative else _named_places(module, path, project)
    endings = (*_TYPED, *_UNTYPED) if path.endswith(_TYPED) else (*_UNTYPED, *_TYPED)
    files = (file for place in places for file in _spellings(normpath(place), (*endings, ".d.ts", ".vue")))
    return next(([file] for file in files if project.exists(file)), [])


def _spellings(place: str, endings: tuple[str, ...]) -> Iterator[str]:
    """TypeScript imports `a.ts` by the name that it will have, `a.js`."""
    stem, ending = splitext(place)
    if ending:
        yield place
    stem = stem if ending in _UNTYPED else place
    yield from (stem + each for each in endings)
    yield from (normpath(join(place, "index" + each)) for each in endings)


@lru_cache(maxsize=1024)
def _object_in(text: str | None) -> dict[str, Any]:
    from memlib.hosts.wiring import jsonc

    try:
        return jsonc.get(text or "") or {}
    except ValueError:
        return {}


def _named_places(module: str, path: str, project: Project) -> Iterator[str]:
    settings = _nearest_settings(path, project)
    paths, paths_folder = _option("paths", settings, project)
    base, base_folder = _option("baseUrl", settings, project)
    root = _place(base, base_folder, settings) if isinstance(base, str) else None
    if isinstance(paths, dict):
        yield from (_place(target, root or paths_folder, settings) for target in _aliased(module, paths))
    if root is not None:
        yield join(root, module)
    yield from _in_package(module, project)
    yield from _by_framework(module, path, project)


def _place(target: str, folder: str, settings: str) -> str:
    """`${configDir}` is the folder of the settings that apply, even in a file that those extend."""
    if target.startswith(_CONFIG_DIR):
        return join(dirname(settings), "." + target.removeprefix(_CONFIG_DIR))
    return join(folder, target)


def _by_framework(module: str, path: str, project: Project) -> Iterator[str]:
    alias, _, inside = module.partition("/")
    for name, folders in _FRAMEWORK_ALIASES.get(alias, {}).items():
        folder = path
        while folder:
            folder = dirname(folder)
            if any(project.exists(join(folder, name + ending)) for ending in (".js", ".ts")):
                yield from (join(folder, each, inside) for each in folders)
                break


def _nearest_settings(path: str, project: Project) -> str:
    while path:
        path = dirname(path)
        for name in ("tsconfig.json", "tsconfig.app.json", "jsconfig.json"):
            file = join(path, name)
            # One that only refers to others has nothing to say.
            if (
                project.exists(file)
                and {"compilerOptions", "extends"} & _object_in(project.text(file)).keys()
            ):
                return file
    return ""


def _option(name: str, file: str, project: Project) -> tuple[object, str]:
    """A compiler option, and the folder of the file that sets it."""
    pending = [file] if file else []
    for _ in range(_MAX_EXTENDS):
        if not pending:
            break
        file = pending.pop()
        settings = _object_in(project.text(file))
        options, parent = settings.get("compilerOptions"), settings.get("extends")
        if isinstance(options, dict) and name in options:
            return options[name], dirname(file)
        for each in parent if isinstance(parent, list) else [parent]:  # of several, the last wins
            if isinstance(each, str):
                places = [join(dirname(file), each)] if each.startswith(".") else _in_package(each, project)
                pending += [normpath(place.removesuffix(".json") + ".json") for place in places]
    return None, ""


def _aliased(module: str, paths: dict[str, Any]) -> Iterator[str]:
    for pattern in sorted(paths, key=lambda each: ("*" in each, -each.find("*"))):
        start, star, end = pattern.partition("*")
        if module.startswith(start) and module.endswith(end) if star else module == pattern:
            middle = module[len(start) : len(module) - len(end)]
            targets = paths[pattern] if isinstance(paths[pattern], list) else []
            yield from (target.replace("*", middle) for target in targets if isinstance(target, str))
            return


def _in_package(module: str, project: Project) -> Iterator[str]:
    parts = module.split("/")
    length = 2 if module.startswith("@") else 1
    name, inside = "/".join(parts[:length]), "/".join(parts[length:])
    files = project.files_named("package.json")
    found = [file for file in files if _object_in(project.text(file)).get("name") == name]
    if len(found) != 1:
        return
    folder, package = dirname(found[0]), _object_in(project.text(found[0]))
    if not inside:
        entries = (package.get(key) for key in ("source", "exports", "module", "main"))
        yield from (join(folder, entry) for entry in entries if isinstance(entry, str))
    yield join(folder, "src", inside)
    yield join(folder, inside) or "."
