"""Which language a file is in, and how deeply mem reads it."""

from __future__ import annotations

import os
import re

from memlib.code import languages
from memlib.code.languages.others import GRAMMARS

# From the deepest: symbols and their uses; symbols; keys; all but comments and layout; words.
GRAPH, DEFINITIONS, KEYS, SYNTAX, TEXT = DEPTHS = ("graph", "definitions", "keys", "syntax", "text")
HEADING = "heading"  # the kind of a section of Markdown

# Release 0.1.0 parsed these, and anchored all other files as text.
_FIRST_PARSED = """py pyi pyw js jsx mjs cjs ts mts cts tsx go rs java
    c h cc cpp cxx c++ hh hpp hxx h++ inl ipp tpp"""
_SHEBANG = rb"(?:\xef\xbb\xbf)?#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+|\w+=\S*[ \t]+)*)?([a-z]+)"
_ENDINGS_BY_PROGRAM = {
    **dict.fromkeys((b"sh", b"bash", b"dash", b"ash", b"ksh", b"zsh"), ".sh"),
    b"python": ".py",
    b"node": ".js",
    b"ruby": ".rb",
    b"php": ".php",
    b"lua": ".lua",
    b"luajit": ".lua",
    b"elixir": ".exs",
    b"runghc": ".hs",
    b"runhaskell": ".hs",
    b"perl": ".pl",
    b"fish": ".fish",
}


def _ending(path: str, data: bytes) -> str:
    """A script with no ending that mem knows gets the one for the program that runs it."""
    ending = os.path.splitext(path)[1].lower()
    if b"#!" not in data[:5] or ending in GRAMMARS or ending in languages.by_extension():
        return ending
    shebang = re.match(_SHEBANG, data[:200])
    return _ENDINGS_BY_PROGRAM.get(shebang[1], ending) if shebang else ending


def language_of(path: str, data: bytes = b"") -> str | None:
    """Of those whose definitions mem reads."""
    language = languages.by_extension().get(_ending(path, data))
    return language.name if language else None


def other_grammar_of(path: str, data: bytes = b"") -> str | None:
    """For a file in none of those."""
    name = path.rpartition("/")[2].lower()
    return GRAMMARS.get(name) or GRAMMARS.get(_ending(path, data)) or GRAMMARS.get(name.partition(".")[0])


def was_always_parsed(path: str) -> bool:
    return os.path.splitext(path)[1][1:].lower() in _FIRST_PARSED.split()


def depth_of(language: str | None) -> str:
    if known := languages.by_name().get(language or ""):
        return DEFINITIONS if known.definitions_only else GRAPH
    if language in ("json", "toml", "yaml"):
        return KEYS
    return SYNTAX if language in GRAMMARS.values() else TEXT
