"""Whether a command recursively deletes a home or system path."""

from __future__ import annotations

import os
import re
from itertools import takewhile

from memlib.gate.rules.calls import Call, has_long, resolve, split_flags

_SYSTEM = frozenset(
    "applications bin boot cores dev etc home lib lib32 lib64 libx32 library media mnt nix opt private proc root "
    "run sbin snap srv sys system users usr var volumes".split()
)
_SCRATCH = ("/tmp", "/var/tmp", "/var/folders", "/private/tmp", "/private/var/folders", "/dev/shm")
_REBUILT = frozenset(".cache Caches node_modules __pycache__ .venv .pytest_cache .mypy_cache .tox".split())
_EVERYTHING = r"(?:/(?:\*\*?|\.\*|\*\.\*|\.\[[!^]\.\]\*|\.\?\?\*))+$"


def deletes_too_much(call: Call, project: str) -> bool:
    return any(
        _is_precious(resolve(spelling, call.folder), project, nearby=_is_nearby(spelling, call, project))
        for word in _targets(call)
        for spelling in _expanded(word)
        if spelling
    )


def _targets(call: Call) -> list[str]:
    program, arguments = call.command.program, call.command.arguments
    if program.endswith("find"):
        runs = {"-exec", "-execdir"} & set(arguments) and {"rm", "/bin/rm", "/usr/bin/rm"} & set(arguments)
        words = [word for word in arguments if word not in ("-H", "-L", "-P", "-E", "-x")]
        starts = list(takewhile(lambda word: not word.startswith(("-", "(", "\\(", "!")), words))
        return (starts or ["."]) if runs or "-delete" in arguments else []
    options, operands = split_flags(arguments)
    if program == "rsync":
        # Mirroring into a folder of one's own is routine; only a whole home or top folder is not.
        deletes = has_long(options, "--delete", "--del") and not {"-n", "--dry-run"} & set(options)
        return [word for word in operands[-1:] if deletes and _is_whole(resolve(word, call.folder))]
    if program == "rimraf" or {"-r", "-R"} & set(options) or has_long(options, "--recursive", "--r"):
        return [word for word in operands if word != "{}"] or call.command.input.split()  # from xargs
    return []


def _expanded(word: str) -> list[str]:
    """`/{etc,usr}` as two words."""
    start, _, rest = word.partition("{")
    inside, closed, end = rest.partition("}")
    if not closed or "," not in inside or start.endswith("$"):
        return [word]
    return [start + part + end for part in inside.split(",")[:100]]


def _is_nearby(word: str, call: Call, project: str) -> bool:
    """Named from inside the project, as `../other-worktree` is."""
    at_work = call.folder == project or _inside(call.folder, project)
    return at_work and not word.startswith(("/", "~", "$HOME", "${HOME"))


def _inside(path: str, folder: str) -> bool:
    return path.startswith(folder.rstrip("/") + "/")


def _is_whole(path: str) -> bool:
    """The root, a top folder, or somebody's home."""
    home, parts = os.path.normpath(os.path.expanduser("~")), path.lower().split("/")[1:]
    return os.path.isabs(path) and (
        len(parts) == 1
        or path == home
        or _inside(home, path)
        or (len(parts) == 2 and parts[0] in ("home", "users"))
    )


def _is_precious(path: str, project: str, *, nearby: bool) -> bool:
    if not os.path.isabs(path):
        return False
    path, home = re.sub(_EVERYTHING, "", path) or "/", os.path.expanduser("~")
    parts = path.split("/")[1:]
    # A container's project is often a top folder, such as /app.
    is_project = project not in ("/", home) and not (_is_whole(project) and _is_system(project))
    if is_project and (_inside(path, project) or (nearby and path == project)):
        return False
    if _is_whole(path):
        return True
    if is_project and nearby and _inside(path, os.path.dirname(project)) and path.count("/") > 2:
        return False
    if _inside(path, home) or parts[0].lower() in ("home", "users"):
        return not _REBUILT.intersection(parts)
    return _is_system(path) and not any(_inside(path, folder) for folder in _SCRATCH)


def _is_system(path: str) -> bool:
    return path.split("/")[1].lower() in _SYSTEM
