"""The names that a command is known to print, which `xargs`, `read` or a substitution may hand on."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise, takewhile

from memlib.gate.shell.words import split_options

SOMEWHERE = "/**/"  # in a path: some of what lies in the folder before it, with the name after it
FINDERS = ("find", "gfind")
_MAX_NAMES = 20
_FD_VALUED = "-t -e -d -E -S --type --extension --max-depth --exclude --size --changed-before".split()
_FILTERS = frozenset("cat tee grep egrep fgrep rg sort uniq head tail tac shuf tr sed awk cut".split())


def names_printed(program: str, arguments: Sequence[str], piped: Sequence[str]) -> Sequence[str]:
    if program in FINDERS:
        return found_by_find(arguments)
    if program in ("fd", "fdfind"):
        own = takewhile(lambda word: word not in ("-x", "-X", "--exec", "--exec-batch"), arguments)
        pattern, *starts = split_options(list(own), _FD_VALUED)[1] or ["*"]
        return [
            start.rstrip("/") + SOMEWHERE + ("*" if pattern == "." else pattern) for start in starts or ["."]
        ]
    if program in ("grep", "rg") and ("-l", "") in split_options(arguments)[0]:
        return [f"{start.rstrip('/')}{SOMEWHERE}*" for start in split_options(arguments)[1][1:] or ["."]]
    if program in _FILTERS:
        return piped
    if program not in ("ls", "realpath", "readlink", "dirname"):
        return ()
    options, operands = split_options(arguments)
    if program == "dirname":
        return [f"{operand}/.." for operand in operands]
    if program == "ls" and ("-d", "") not in options:  # of a folder it prints the bare names
        return [operand if "*" in operand else f".{SOMEWHERE}*" for operand in operands or ["."]]
    return operands


def found_by_find(arguments: Sequence[str]) -> list[str]:
    words = [word for word in arguments if word not in ("-H", "-L", "-P", "-E", "-x")]
    starts = list(takewhile(lambda word: not word.startswith(("-", "(", "\\(", "!")), words))
    names = [value for test, value in pairwise(words) if test in ("-name", "-iname")]
    alternatives = words.count("-o") + words.count("-or") + 1
    excludes = {"!", "-not"} & set(words) or ("-prune" in words and alternatives > 1)
    if excludes or len(names) != alternatives or len(names) > _MAX_NAMES:
        names = ["*"]
    return [start.rstrip("/") + SOMEWHERE + name for start in starts or ["."] for name in names]
