"""Globs in git's syntax, as regular expressions that cannot backtrack far.

What lies between two stars is tied to the first place where it fits, since no later place could match more. Without
that, as in pathspec, a line such as `*a*a*a*a*a*a*a*a*b` takes hours over one long name.
"""

from __future__ import annotations

import re

_TOKEN = r"(?s)\\.|\[[!^]?+\]?+(?:\\.|[^\]]){0,255}+\]|."
_ANY_FOLDERS = "(?:[^/]++/)*"


def path_expression(pattern: str) -> str:
    """It matches in full a path with a slash put after it. ValueError for a range such as `[z-a]`."""
    runs = [""]  # of names, between each `**` and the next
    for name in re.sub(r"(^|/)\*\*$", r"\1**/*", pattern).split("/"):
        if name == "**":
            runs.append("")
        else:
            runs[-1] += _name_expression(name)
    return _joined(runs, _ANY_FOLDERS)


def _name_expression(name: str) -> str:
    runs = [""]
    for token in re.findall(_TOKEN, name):
        if token == "*":
            runs.append("")
        else:
            runs[-1] += _character_expression(token)
    runs[-1] += "/"
    return f"(?>(?!/){_joined(runs, '[^/]*')})" if len(runs) > 1 else runs[0]


def _joined(runs: list[str], star: str) -> str:
    if len(runs) == 1:
        return runs[0]
    first, *middle, last = runs
    return first + "".join(f"(?>{star}?{run})" for run in middle if run) + star + last


def _character_expression(token: str) -> str:
    if token == "?":
        return "[^/]"
    if token == "[" or not token.startswith("["):
        return re.escape(token[-1])
    negation = "^" if token[1] in "!^" else ""
    members = ""
    for low, high in re.findall(r"(?s)\\?(.)(?:-\\?(.))?", token[1 + len(negation) : -1]):
        if high and high < low:
            raise ValueError(f"{token} holds a backward range")
        members += f"{re.escape(low)}-{re.escape(high or low)}"
    return f"(?!/)[{negation}{members}]"
