"""Whether a command recursively deletes a home or system path, uncommitted edits or a repository."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from memlib.base.files import real_path
from memlib.base.git import find_checkout
from memlib.gate.rules.caches import is_cache, is_system_cache
from memlib.gate.rules.calls import Call, has_long, resolve, split_flags
from memlib.gate.shell.listings import FINDERS, SOMEWHERE, found_by_find

_SYSTEM = frozenset(
    "applications bin boot cores dev etc home lib lib32 lib64 libx32 library media mnt nix opt private proc root "
    "run sbin snap srv sys system users usr var volumes".split()
)
_SCRATCH = ("/tmp", "/var/tmp", "/var/folders", "/private/tmp", "/private/var/folders", "/dev/shm")
_HISTORY = r"(.*/\.git)(?:/(?:objects|refs|logs)(?:/[^/]*)?)?"
_MAX_TEMPLATES = 10
_EVERYTHING = r"(?:/(?:\*\*?|\.\*|\*\.\*|\.\[[!^]\.\]\*|\.\?\?\*))+$"


def broken_by_delete(call: Call, project: str) -> Iterator[str]:
    for word in (spelling for each in _targets(call) for spelling in _expanded(each) if spelling):
        path = resolve(word, call.folder)
        start, is_search, name = path.partition(SOMEWHERE)
        if not os.path.isabs(path) or (is_search and _is_tidying(start, name)):
            continue
        if _is_precious(f"{start}/*" if is_search else path, project, nearby=_is_nearby(word, call, project)):
            yield "recursive-delete"
        elif _is_history(path.replace(SOMEWHERE, "/"), project):
            yield "discard-history"
        elif not is_search and _holds_edits(path, call):
            yield "discard-work"


def _targets(call: Call) -> list[str]:
    program, arguments = call.command.program, call.command.arguments
    if program in FINDERS:
        return found_by_find(arguments) if "-delete" in arguments else []
    options, operands = split_flags(arguments)
    if program == "rsync":
        # Mirroring into a folder of one's own is routine; only a whole home or top folder is not.
        deletes = has_long(options, "--delete", "--del") and not {"-n", "--dry-run"} & set(options)
        return [word for word in operands[-1:] if deletes and _is_whole(resolve(word, call.folder))]
    if call.is_fed:
        operands = _with_piped_names(operands, call.command.piped_names)
    if program == "rimraf" or {"-r", "-R"} & set(options) or has_long(options, "--recursive", "--r"):
        return operands
    return [word for word in operands if SOMEWHERE in word]  # `find` does the recursing


def _with_piped_names(operands: list[str], names: tuple[str, ...]) -> list[str]:
    templates = [word for word in operands if "{}" in word][:_MAX_TEMPLATES] or ["{}"]
    filled = [template.replace("{}", name, 1) for template in templates for name in names]
    return [word for word in operands if "{}" not in word] + filled


def _is_tidying(start: str, name: str) -> bool:
    """Whether deleting what has this name, anywhere below `start`, loses nothing of worth."""
    return is_cache(name.split("/")) or (start in _SCRATCH and name != "*")


def _is_history(path: str, project: str) -> bool:
    if not _inside(path, project) and os.path.isdir(f"{path}/.git") and not is_cache(path.split("/")):
        path += "/.git"  # a whole clone; one inside the project is a dependency
    found = re.fullmatch(_HISTORY, re.sub(_EVERYTHING, "", path))
    if not found or not os.path.exists(found[1]):  # one that the command makes first holds nothing yet
        return False
    return _inside(path, project) or not any(_inside(path, folder) for folder in _SCRATCH)


def _holds_edits(pattern: str, call: Call) -> bool:
    """Only those to tracked files count: the rest is mostly what a build or a trial left."""
    folder = re.sub(r"/[^/]*[*?[].*", "", pattern, flags=re.DOTALL)
    checkout = find_checkout(folder) if os.path.exists(folder) and not is_cache(pattern.split("/")) else None
    if not checkout:
        return False
    if checkout.root not in call.edited:
        names = checkout.git(
            *"-c core.fsmonitor=false diff-index --numstat -z --no-renames --diff-filter=AM HEAD --".split()
        )
        call.edited[checkout.root] = [line.split("\t", 2)[-1] for line in (names or "").split("\0") if line]
    pattern = real_path(folder) + pattern[len(folder) :]
    files = (os.path.join(checkout.root, name) for name in call.edited[checkout.root])
    depth = len(pattern.split("/"))
    starts = {"/".join(file.split("/")[:depth]) for file in files}
    return pattern in starts or any(fnmatchcase(start, pattern) for start in starts)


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
    if _inside(path, home):
        return not is_cache(path[len(home) :].strip("/").split("/"))
    if parts[0].lower() in ("home", "users", "root"):
        return not is_cache(parts[1:] if parts[0] == "root" else parts[2:])
    return (
        _is_system(path)
        and not is_system_cache(path)
        and not any(_inside(path, folder) for folder in _SCRATCH)
    )


def _is_system(path: str) -> bool:
    return path.split("/")[1].lower() in _SYSTEM
