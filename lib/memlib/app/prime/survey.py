"""How the project is built and tested. The facts hold no counts or versions, so everyday edits leave them true."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memlib.app.prime.folder import Folder
from memlib.app.prime.instructions import Instructions
from memlib.app.prime.toolchains import TOOLCHAINS
from memlib.code import roles

MAX_PARTS = 4  # subfolders with a build of their own
_PLAIN_FOLDER = r"\w[\w.+-]{0,60}/"  # any other name could pass for a part of the sentence
_NOT_PARTS = ("scripts/",)


class Finding(NamedTuple):
    topic: str
    kind: str
    text: str  # empty if the instructions say it all
    about: list[str]


class Survey:
    def __init__(self, root: str, paths: set[str], told: Instructions, warn: Callable[[str], None]) -> None:
        self._told = told
        tops = {path[: path.find("/") + 1] for path in paths if roles.role_of(path) == roles.SOURCE}
        parts = sorted(top for top in tops if re.fullmatch(_PLAIN_FOLDER, top) and top not in _NOT_PARTS)
        self._folders = [Folder(root, prefix, paths, warn) for prefix in ["", *parts]]

    def is_sure(self) -> bool:
        """Not while a build file is broken, as it is in the middle of a merge."""
        return not any(folder.unreadable for folder in self._folders)

    def findings(self) -> Iterator[Finding]:
        root, *others = self._folders
        for name, toolchain in TOOLCHAINS.items():
            # Below a build of the same kind, a subfolder's is a part of it.
            folders = [root] if root.first(*toolchain.manifests) else [] if name == "make" else others
            for folder in [each for each in folders if each.first(*toolchain.manifests)][:MAX_PARTS]:
                manifest = folder.first(*toolchain.manifests)
                broken = len(folder.unreadable)
                steps = list(toolchain.steps(folder, manifest))
                if all(step.is_evident for step in steps) or len(folder.unreadable) > broken:
                    continue
                untold = [step for step in steps if not self._told.cover(step)]
                ways = "; ".join(f"{step.purpose} with `{step.runner}{step.command}`" for step in untold)
                where = f"in {folder.prefix}" if folder.prefix else "from the project's root"
                text = (
                    "" if all(step.is_evident for step in untold) else f"{toolchain.title}, {where}: {ways}."
                )
                yield Finding(folder.prefix + name, "procedure", text, [folder.prefix + manifest])
