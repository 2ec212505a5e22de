"""The instruction files that a host gives its agent when a session starts."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable

from memlib.base import files
from memlib.base.errors import MemError
from memlib.base.paths import Environment
from memlib.hosts.interface import Host

MAX_FILES = 50
MAX_CHARACTERS = 1_000_000


def read_files(
    paths: Iterable[str], root: str, on_error: Callable[[MemError], None], *, imports: bool
) -> dict[str, str]:
    """By real path, with the files that they name as `@path` if `imports`. Nothing outside `root` is read."""
    texts: dict[str, str] = {}
    waiting = [path for path in paths if os.path.isfile(path)]
    while waiting and len(texts) < MAX_FILES:
        path = os.path.realpath(waiting.pop(0))
        if path in texts or not path.startswith(os.path.join(root, "")) or not os.path.isfile(path):
            continue
        try:
            texts[path] = files.read_text(path, MAX_CHARACTERS)
        except MemError as error:
            on_error(error)
            continue
        if imports and "@" in texts[path]:
            names = re.findall(r"(?<!\S)@([\w./-]*\w)", texts[path])
            waiting += [os.path.join(os.path.dirname(path), name) for name in names]
    return texts


def loaded_by(host: Host, root: str, cwd: str, env: Environment) -> dict[str, str]:
    """The user's own file, and the project's from `root` down to `cwd`. One that cannot be read says nothing."""
    root = os.path.realpath(root)
    folders = [root]
    for name in os.path.relpath(os.path.realpath(cwd), root).split(os.sep):
        if name not in (os.curdir, os.pardir):
            folders.append(os.path.join(folders[-1], name))
    paths: list[str] = []
    for names in host.loaded_instructions:
        paths = paths or [
            path for folder in folders for name in names if os.path.isfile(path := os.path.join(folder, name))
        ]
    texts = read_files(paths, root, _ignore, imports=host.imports_instructions)
    if own := host.user_instructions(env):
        texts |= read_files([own], os.sep, _ignore, imports=host.imports_instructions)
    return {path: text[: host.instruction_characters] for path, text in texts.items()}


def _ignore(error: MemError) -> None:
    """The memories that such a file repeats are then given, which does no harm."""
