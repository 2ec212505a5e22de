"""Telling a secret from the words, names and placeholders that stand in the same places."""

from __future__ import annotations

import re
from typing import NamedTuple

from memlib.base.text import MARKER

PASSWORD = "password"
KEY = "key or token"

_PLACEHOLDER = (
    r"(?i)\$[{(]|\$+[a-z_][\w:.]*\W*$|\$\d\b|[<{\[(=]|[#@]\{|%[\w(]{1,30}[%)]|%\w(\W+%\w)*\W*$|0x[0-9a-f]{1,8}\W*$|\\|--?[a-z]"
    r"|(~|\.{0,2})/([a-z._-]+\d{0,2}(/|$))|(https?|op|vault|file|arn):"
    r"|.*(\byour|x{4}|\*{3}|\.{3}|…|\$\{|\{\{|[-_]here\b|placeholder|redacted|replace[-_ ]?me|<\w+>|\][{+*])"
    r"|\W*$|(my|the|some|a|new|old)?[-_ ]?(pass(word|wd|phrase)?|pwd?|secret|token|(api[-_ ]?)?key)s?\W*$"
)
# What a settings file, a signature or a sentence has after `password`.
_ORDINARY = frozenset(
    """none null nil undefined true false yes no on off str string text bytes any bool boolean int integer number
    object unknown varchar char optional empty blank default auto always never prompt ask include omit inherit
    same-origin value user username name hash foo bar baz test example dummy fake mock sample todo input hidden
    invalid missing wrong incorrect correct valid unset set strong weak plain plaintext cleartext sensitive
    mandatory write read self this await async function lambda""".split()
)
TECHNICAL = (
    r"(?i)(sha|md|aes|rsa|ecdsa|ed|[ehrp]s|base|utf|ucs|latin|argon|[bs]crypt|pbkdf|oauth|x|pkcs|tls|ssl|rfc|iso"
    r"|hmac|u?int|float|ipv|https?|ntlmv?|krb|blake|chacha|uuidv?|python|v)[-.#]?\d{1,5}"
    r"([a-z]{0,2}|([-_./][a-z0-9]{1,12})+)"
    r"|.*[-_][a-z]+ed|\d+\+?-?(bit|byte|char|character|digit|hour|day|minute|factor|fa|st|nd|rd|th)s?"
)


class Find(NamedTuple):
    start: int
    end: int
    kind: str


def is_literal(value: str) -> bool:
    """False for what only stands for a secret: `$TOKEN`, `<your key>`, a path, `required`."""
    if MARKER[:-1] in value or value.lower() in _ORDINARY:
        return False
    if re.fullmatch(r"[$%(\[{<=/-][A-Za-z0-9][\w+!@#$%^&*=-]+", value) and not value.isupper():
        rest = value[1:]  # a generated password may start with any sign
        if looks_random(rest) or (
            value[0] == "$" and looks_chosen(rest) and not re.search("(?i)pass|_", rest)
        ):
            return True
    return not re.match(_PLACEHOLDER, value)


def is_hash_or_uuid(value: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", value))


def looks_random(value: str, shortest: int = 8) -> bool:
    """Whether it is mostly not words, as a key is and a name is not."""
    if len(value) < shortest or not value.isascii() or " " in value or re.fullmatch(TECHNICAL, value):
        return False
    if re.fullmatch(r"[0-9a-f-]{16,}|[0-9A-F-]{16,}", value):
        return len(set(value)) > 5 or bool(re.search(r"(?i)[1-9][a-f]", value))  # or else a mask
    if re.fullmatch(
        r"\w+(Key|Token|Secret|Password)(s|Types?)?|_*[a-z]+([_.-][a-z]+)+|[A-Z]+\d*(_[A-Z]+\d*)+", value
    ):
        return False
    if re.search(r"\d[A-Za-z]+\d+[A-Za-z]+\d", value):
        return True
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", value)
    in_words = sum(len(piece) for piece in pieces if _is_word(piece.lower()))
    characters = len(re.findall("[A-Za-z0-9]", value))
    if re.search(r"\d", value):
        longest_run = max(map(len, re.split(r"[-_.:/]", value)))
        return bool(pieces) and in_words < 0.6 * characters and (longest_run >= 7 or not in_words)
    return characters >= 16 and in_words < 0.5 * characters


def _is_word(letters: str) -> bool:
    """Of four letters or more, and pronounceable."""
    vowels = len(re.findall("[aeiouy]", letters))
    return len(letters) >= 4 and vowels >= len(letters) / 6 and not re.search("[^aeiouy]{5}|q[^ul]", letters)


def looks_chosen(value: str) -> bool:
    """Whether it is like a password that a person made up, and like no word of a sentence."""
    if len(value) < 6 or re.fullmatch(TECHNICAL, value) or value.lower() == value.upper():
        return False
    return bool(re.search(r"\d|\w[!@#$%^*&]+\w", value)) or looks_random(value)
