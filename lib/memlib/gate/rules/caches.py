"""Paths whose contents a tool fetches or builds again."""

from __future__ import annotations

import re

_REBUILT = frozenset(
    ".cache Caches node_modules __pycache__ .venv .pytest_cache .mypy_cache .ruff_cache .tox .nox .next .turbo "
    "DerivedData .DS_Store *.pyc *.pyo".split()
)
# Package managers' downloads that go by another name, from a home.
_STORES = """.npm .pnpm-store .local/share/pnpm/store Library/pnpm/store .m2/repository .ivy2/jars .sbt/boot
    .gradle/wrapper .gradle/daemon .gradle/.tmp .cargo/registry .cargo/git .rustup/downloads .rustup/tmp go/pkg
    .nuget/packages .conda/pkgs miniconda3/pkgs anaconda3/pkgs miniforge3/pkgs .node-gyp .electron-gyp
    .cocoapods/repos .cabal/packages .hex/packages .stack/pantry .deno/deps""".split()
_OF_THE_SYSTEM = ("/var/cache/", "/private/var/cache/", "/var/lib/apt/lists/", "/Library/Caches/")
_NAMED_CACHE = r"(?i)cache(s|_?dir|storage)?\d*\*?$|^cached"


def is_cache(names: list[str]) -> bool:
    """`names` lead from a home. Among a person's own folders, `redis-cache` may well be a project."""
    if _REBUILT.intersection(names) or any(f"{'/'.join(names)}/".startswith(f"{each}/") for each in _STORES):
        return True
    hidden = (at for at, name in enumerate(names) if name.startswith(".") or name == "Library")
    return any(re.search(_NAMED_CACHE, name) for name in names[next(hidden, len(names)) :])


def is_system_cache(path: str) -> bool:
    return f"{path}/".startswith(_OF_THE_SYSTEM) or path.endswith("/__pycache__")
