"""What a SQL file creates. The dialects agree on their words and on how CREATE starts, and the grammar knows few."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from memlib.code.facts import Definition, ParsedFile
from memlib.code.parse.tokens import fingerprint

_MAX_SIGNATURE = 300
_MAX_DOC = 400
_MAX_MODIFIERS = 16  # such as OR REPLACE, UNIQUE and DEFINER = `root`@`localhost`
_ROUTINES = ("function", "procedure", "proc", "trigger")
_KINDS = (*_ROUTINES, "table", "view", "index", "type", "domain", "sequence", "policy", "aggregate")
_AFTER_MODIFIERS = (*_KINDS, ";", "on", "to", "(")
_TOKEN = (
    r"(?s)(?P<comment>--[^\n]*|/\*.*?(?:\*/|\Z){remark})|(?P<body>(?P<tag>\$(?:[A-Za-z_]\w*)?\$)(?!{delimiter}).*?(?:(?P=tag)|\Z))"
    r"|(?P<quoted>'(?:[^'{escape}]|''{escaped})*+'|\"[^\"\n]*\"|`[^`\n]*`|\[[A-Za-z_][\w ]*])|\w+|\S"
)
_STANDARD = _TOKEN.format(remark="", delimiter="\0", escape="", escaped="")
# MySQL has `#` comments and backslashes in strings, and `$$` is a delimiter there, not a quote.
_MYSQL = _TOKEN.format(remark=r"|#[^\n]*", delimiter="", escape=r"\\", escaped=r"|\\.")
_IS_MYSQL = r"(?im)^delimiter |\bengine *= *(?:innodb|myisam)|\bauto_increment\b"


class _Token(NamedTuple):
    text: str  # in lower case, unless it is quoted
    start: int
    end: int


def parse(text: str, *, exact: bool) -> ParsedFile:
    """Several statements that create one name are one symbol."""
    tokens = list(_tokens(text, _MYSQL if re.search(_IS_MYSQL, text) else _STANDARD))
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    definitions: dict[str, Definition] = {}
    bodies: dict[str, list[_Token]] = {}
    for kind, first, named, last in _creations(text, tokens):
        name = "".join(text[each.start : each.end].strip('"`[]') for each in tokens[named]).replace("::", ".")
        bodies.setdefault(name, []).extend(tokens[first : named.start] + tokens[named.stop : last + 1])
        line, end_line = (bisect_right(starts, tokens[at].start) for at in (first, last))
        end_line += tokens[last].text.count("\n")
        signature = " ".join(text[tokens[first].start : min(starts[line], tokens[last].end)].split())
        definitions[name] = Definition(
            name, kind, line, end_line, signature.rstrip("( ")[:_MAX_SIGNATURE], _doc(lines, line), ""
        )
    marked = [each._replace(fingerprint=_fingerprint(bodies[name])) for name, each in definitions.items()]
    return ParsedFile("sql", marked, _fingerprint(tokens), {}, [])


def _tokens(text: str, pattern: str) -> Iterator[_Token]:
    for found in re.finditer(pattern, text):
        if found.lastgroup != "comment":
            yield _Token(found[0] if found.lastgroup else found[0].lower(), *found.span())


def _fingerprint(tokens: list[_Token]) -> str:
    words = []
    for token in tokens:
        if token.text.startswith("$") and len(token.text) > 1:  # a routine's body, which has comments too
            words += [each.text for each in _tokens(token.text.replace("$", " $ "), _STANDARD)]
        else:
            words.append(token.text)
    return fingerprint([word.encode(errors="replace") for word in words])


def _creations(text: str, tokens: list[_Token]) -> Iterator[tuple[str, int, slice, int]]:
    """Each one's kind, its first token, those of its name, and its last token."""
    words, last = [*(each.text for each in tokens), "", "", "", ""], -1
    for first, word in enumerate(words):
        if word != "create" or first <= last:
            continue
        at = first + 1
        while at < min(first + _MAX_MODIFIERS, len(tokens)) and words[at] not in _AFTER_MODIFIERS:
            at += 1
        if (kind := words[at]) not in _KINDS:
            continue
        at += 1
        while words[at] in ("concurrently", "if", "not", "exists"):
            at += 1
        end = at + 1
        while words[end] == ".":
            end += 2
        if words[at] not in ("on", "to") and re.match(r'[\w"`[]', words[at]):
            last = _last_token(text, tokens, min(end, len(tokens)), has_blocks=kind in _ROUTINES)
            yield "procedure" if kind == "proc" else kind, first, slice(at, end), last


def _last_token(text: str, tokens: list[_Token], start: int, *, has_blocks: bool) -> int:
    """Before a semicolon outside any block, or a line that starts something else."""
    depth, has_begun = 0, False
    # Oracle and SQL Server have statements between AS and BEGIN, or no BEGIN at all.
    is_open = False
    for at in range(start, len(tokens)):
        word, before = tokens[at].text, tokens[at - 1].text
        after = tokens[at + 1].text if at + 1 < len(tokens) else ""
        starts_line = text[tokens[at].start - 1] == "\n"
        if starts_line and (word in ("go", "delimiter", "/") or (word == "create" and not depth)):
            return at - 1
        if word == ";" and not depth and (has_begun or not is_open):
            return at - 1
        if not has_blocks:
            continue
        if word in ("as", "is") and not depth:
            is_open = is_open or (after[:1] not in ("$", "'") and before in (")", tokens[start - 1].text))
        elif (word == "begin" and after not in ("tran", "transaction")) or (
            word == "case" and before != "end"
        ):
            depth, has_begun = depth + 1, has_begun or word == "begin"
        elif word == "end" and depth and after not in ("if", "loop", "while", "repeat"):
            depth -= 1
            if not depth and has_begun and after in ("$", "/"):  # MySQL's other delimiters
                return at
    return len(tokens) - 1


def _doc(lines: list[str], line: int) -> str:
    first = line - 1
    while first and lines[first - 1].startswith("--"):
        first -= 1
    return " ".join(" ".join(each.strip("-") for each in lines[first : line - 1]).split())[:_MAX_DOC]
