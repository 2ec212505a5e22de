"""A command's words: removing their quotes, and telling options from operands."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

_LETTER_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution")


def unquoted(script: str, node: Node, expand: Callable[[str, bool], str]) -> str:
    """`expand` is given each expansion, and whether it is in quotes."""
    text = script[node.start_byte : node.end_byte]
    match node.type:
        case "raw_string":
            return text[1:-1]
        case "ansi_c_string":
            return unescaped(text[2:-1])
        case "string":
            return _double_quoted(script, node, expand)
        case "word" if "\\" in text:
            return re.sub(r"\\(?:\n|(.))", r"\1", text)
        case "concatenation" | "command_name" | "variable_assignment":
            return "".join(unquoted(script, child, expand) for child in node.children)
    return expand(text, False) if node.type in _EXPANSIONS else text


def _double_quoted(script: str, node: Node, expand: Callable[[str, bool], str]) -> str:
    def plain(start: int, end: int) -> str:
        text = script[start:end]
        return re.sub(r'\\(?:\n|([$`"\\]))', r"\1", text) if "\\" in text else text

    pieces, done = [], node.start_byte + 1
    for child in node.children:
        if child.type in _EXPANSIONS:
            reference = script[child.start_byte : child.end_byte].lstrip()  # the grammar counts spaces in
            pieces += [plain(done, child.end_byte - len(reference)), expand(reference, True)]
            done = child.end_byte
    return "".join(pieces) + plain(done, node.end_byte - 1)


def unescaped(text: str) -> str:
    """As `$'…'` and printf read backslashes."""

    def character(escape: re.Match[str]) -> str:
        hexadecimal, octal, letter = escape.groups()
        if letter:
            return _LETTER_ESCAPES.get(letter, escape[0])
        return chr(int(hexadecimal, 16) if hexadecimal else int(octal, 8))

    return re.sub(r"\\(?:x([0-9a-fA-F]{1,2})|([0-7]{1,3})|(.))", character, text)


def split_options(
    words: Sequence[str], valued: Collection[str] = (), *, bundles: bool = True, leading: bool = False
) -> tuple[list[tuple[str, str]], list[str]]:
    """Each option with its value, and the operands.

    `valued` options take a value. With `bundles`, `-ab` is `-a -b`. With `leading`, the first operand ends
    the options.
    """
    options: list[tuple[str, str]] = []
    operands: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            operands += rest
        elif word == "-" or not word.startswith("-"):
            operands += [word, *rest] if leading else [word]
        elif word.startswith("--") or word in valued or not bundles:
            name, equals, value = word.partition("=")
            options.append((name, next(rest, "") if name in valued and not equals else value))
        else:
            for end, letter in enumerate(word[1:], 2):
                if f"-{letter}" in valued:
                    options.append((f"-{letter}", word[end:] or next(rest, "")))
                    break
                options.append((f"-{letter}", ""))
    return options, operands
