"""Whether anything in a checkout matches a glob."""

from __future__ import annotations

import os
import re
import time
from collections import deque

from memlib.base.globs import path_expression
from memlib.code.index.ignore_rules import NEVER_ENTERED, Rules, ignored_by, read_rules


def any_match(root: str, pattern: str, end: float) -> bool | None:
    """None if `end` comes first. Links and ignored folders are entered only where the pattern starts with them."""
    names = (pattern if "/" in pattern else f"**/{pattern}").removeprefix("./").rstrip("/").split("/")
    if os.path.isabs(pattern) or ".." in names:
        return False
    try:
        expression = re.compile(path_expression("/".join(names)))
    except ValueError:
        return False
    start = re.split(r"[*?\[]", "/".join(names))[0].rpartition("/")[0]
    waiting: deque[tuple[str, list[Rules]]] = deque([(f"{start}/" if start else "", [])])
    while waiting:
        if time.monotonic() > end:
            return None
        folder, rules = waiting.popleft()
        if ignored_by(rules, folder):
            continue
        try:
            with os.scandir(os.path.join(root, folder)) as listing:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
        except (OSError, ValueError):
            continue
        if any(expression.fullmatch(f"{folder}{name}/") for name in entries):
            return True
        if "**" in names or folder.count("/") + 1 < len(names):
            if ".gitignore" in entries:
                rules = [read_rules(os.path.join(root, folder, ".gitignore"), folder), *rules]
            inner = (name for name, is_folder in entries.items() if is_folder and name not in NEVER_ENTERED)
            waiting.extend((f"{folder}{name}/", rules) for name in inner)
    return False
