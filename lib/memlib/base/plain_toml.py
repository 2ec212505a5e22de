"""Reading TOML. Plain settings are read without tomllib, whose import is a tenth of a hook's time."""

from __future__ import annotations

from memlib.base.record import Json

_KEY_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.")
MAX_KEY_PARTS = 50  # tomllib takes time and memory by the square of their number
_KEY_PART = r"""\.[ \t]*+(?:[A-Za-z0-9_-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""


def load_toml(text: str) -> Json:
    """The same result, or error, as `tomllib.loads`, but a ValueError for a key that would exhaust it."""
    if (table := read_plain(text)) is not None:
        return table
    import re
    import tomllib

    if text.count(".") >= MAX_KEY_PARTS and (key := re.search(f"(?:{_KEY_PART}){{{MAX_KEY_PARTS}}}", text)):
        line = text.count("\n", 0, key.start()) + 1
        raise ValueError(f"a key is nested too deeply (at line {line})")
    return tomllib.loads(text)


def read_plain(text: str) -> Json | None:
    """None if there is more to it than comments, headings, and lines that set a flag, a count or simple text."""
    top: Json = {}
    section = top
    for line in text.split("\n"):
        if not line.isprintable():
            return None
        if not (line := line.strip()) or line.startswith("#"):
            continue
        key, _, spelt = (piece.strip() for piece in line.partition("="))
        if line.startswith("[") and line.endswith("]"):
            section = {}
            is_plain = _put(top, line[1:-1], section)
        else:  # under a heading, a dotted key has rules of its own
            value = _value(spelt)
            is_plain = value is not None and (section is top or "." not in key) and _put(section, key, value)
        if not is_plain:
            return None
    return top


def _value(spelt: str) -> bool | int | str | None:
    if spelt in ("true", "false"):
        return spelt == "true"
    if spelt.isdecimal() and len(spelt) < 19 and str(int(spelt)) == spelt:
        return int(spelt)
    if spelt.count('"') == 2 and spelt[0] == spelt[-1] == '"' and "\\" not in spelt:
        return spelt[1:-1]
    return None


def _put(table: Json, key: str, value: object) -> bool:
    """False if the key is not bare, or is taken."""
    *parents, name = key.split(".")
    if len(parents) >= MAX_KEY_PARTS or not (_KEY_CHARACTERS.issuperset(key) and name and all(parents)):
        return False
    for parent in parents:
        if not isinstance(table := table.setdefault(parent, {}), dict):
            return False
    is_new = name not in table
    table[name] = value
    return is_new
