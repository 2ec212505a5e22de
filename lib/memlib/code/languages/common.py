"""What the rules of Java, C and C++ share."""

from __future__ import annotations

from posixpath import commonpath, dirname


def nearest(files: list[str], path: str) -> list[str]:
    """The one that shares the most folders with `path`, or none if that does not decide."""
    shared = [len(commonpath([dirname(file), dirname(path)])) for file in files]
    most = max(shared, default=0)
    return [files[shared.index(most)]] if shared.count(most) == 1 else []


def without_type_arguments(text: str) -> str:
    if "<" not in text:
        return text
    kept, depth = [], 0
    for character in text:
        depth += character == "<"
        if not depth:
            kept.append(character)
        depth -= character == ">" and depth > 0
    return "".join(kept)
