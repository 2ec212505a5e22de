"""The numbers, strings and names that a memory's text states."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

NUMBER, NAME, STRING, WORD = "number", "name", "string", "word"
READ_CHARACTERS = 4_000
TOKEN = r"v(?=\d+\.\d)|\d+(?:[._]\d+)*(?!\d)|[^\W\d]\w*|\S"
NUMBER_WORDS = dict(enumerate("two three four five six seven eight nine ten eleven twelve".split(), 2))

_QUOTED = r"""`[^`\n]+`|"[^"\n]+"|“[^”\n]+”|(?<!\w)'[^'\n]+'(?!\w)"""
_ATOM = r"\d{1,3}(?:,\d{3})+(?!\d)|(?:-{1,2}|(?<![\w.)\]])\.(?=[a-z]\w*[./]\w))?\w(?:[\w./-]*\w)?"
_CODE_LIKE = r"_|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]-?\d|\w\w\.\w\w|^--\w|\w/\w.*[./]"
_CLAUSE_END = r"[.;:!?,](?:\s|$)|\s[-–—(]\s?|\)\s|\n|\s(?:but|because|so|and|now|since|when|if|unless)\s"
# What follows one of these is what the code should not have, or once had.
_DISOWNING = (
    r"(?i)\b(?:not|never|no|don't|avoid|instead of|rather than|used to|was|were|formerly|previously"
    r"|(?:raised|lowered|changed|moved|migrated|switched|renamed|bumped) from|e\.g|for example|such as)\b"
)
_LEAVING = r"(?i)\b(?:deprecated|obsolete|legacy|to be removed|will be removed|going away)\b"
MARKUP = -1.0  # in place of a scale: 19% as the factor 1.19
# By how much the code's number may be larger than the text's.
_UNITS = {
    r"%|per ?cent": (0.01, MARKUP),
    r"ms\b|millisecond": (0.001,),
    r"s\b|sec": (1_000,),
    r"min": (60, 60_000),
    r"h\b|hour": (3_600, 3_600_000),
    r"day": (86_400,),
    r"ki?b?\b": (1_000, 1_024),
    r"mi?b\b": (1_000_000, 1_048_576),
}


class Claim(NamedTuple):
    kind: str
    text: str
    start: int  # in the memory's text
    near: frozenset[str]  # the stems of its sentence
    scales: tuple[float, ...] = (1,)


def stems(text: str) -> frozenset[str]:
    """Of words, and of the parts of names."""
    parts = re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])", text)
    return frozenset(part.lower()[:4] for part in parts) - {"the", "and", "for", "not", "self", "with"}


def value_of(text: str) -> float | None:
    """None for a version, in which 3.10 is not 3.1."""
    if spelt := [number for number, word in NUMBER_WORDS.items() if word == text.lower()]:
        return spelt[0]
    plain = re.sub("[_,]", "", text)
    return float(plain) if re.fullmatch(r"[0-9]+(\.0+|\.[0-9]*[1-9])?|0\.[0-9]+", plain) else None


def in_code(value: float, scale: float) -> float:
    return 1 + value / 100 if scale == MARKUP else value * scale


def in_text(value: float, scale: float) -> float:
    return round((value - 1) * 100, 9) if scale == MARKUP else value / scale


def claims_in(text: str) -> Iterator[Claim]:
    text = text[:READ_CHARACTERS]
    quotes = list(re.finditer(_QUOTED, text))
    prose = re.sub(_QUOTED, lambda match: "x" * len(match[0]), text)
    for match in quotes:
        if match[0][0] != "`" and _is_asserted(prose, match.start()):
            yield Claim(STRING, match[0][1:-1], match.start() + 1, _near(text, prose, match.start()))
    for match in re.finditer(_ATOM, text):
        quote = next((each[0] for each in quotes if each.start() < match.start() < each.end()), "")
        if quote[:1] in ("", "`") and _is_asserted(prose, match.start()):
            near = _near(text, prose, match.start())
            yield from _atoms(match, near, is_marked=bool(quote) or text[match.end() :][:1] == "(")


def _atoms(match: re.Match[str], near: frozenset[str], *, is_marked: bool) -> Iterator[Claim]:
    word, start = match[0], match.start()
    if number := re.fullmatch(r"(v|-?)(\d+(?:[.,_]\d+)*)(?:-?[A-Za-z]+|\.x)?", word):
        after = match.string[start + number.end(2) :].lstrip(" -").lower()
        scales = next((scales for unit, scales in _UNITS.items() if re.match(unit, after)), ())
        yield Claim(NUMBER, number[2], start + number.start(2), near, (1, *scales))
    elif word.lower() in ("true", "false", *NUMBER_WORDS.values()):
        yield Claim(NUMBER, word, start, near)
    elif is_marked or re.search(_CODE_LIKE, word):
        yield Claim(NAME, word, start, near)
        # The code may reach `Client.send` as `self.send`.
        for part in re.finditer(r"[^./]+", word) if re.search("[./]", word) else ():
            if re.search(_CODE_LIKE, part[0]):
                yield Claim(NAME, part[0], start + part.start(), near)
    elif len(word) > 2:
        yield Claim(WORD, word, start, near)


def _around(pattern: str, prose: str, at: int) -> tuple[int, int]:
    start = max((each.end() for each in re.finditer(pattern, prose[:at] + "x")), default=0)
    end = re.compile(pattern).search(prose, at)
    return start, end.start() if end else len(prose)


def _is_asserted(prose: str, at: int) -> bool:
    start, end = _around(_CLAUSE_END, prose, at)
    before = re.sub(
        r"(?i)\b(?:no|not|never) (?:\w+ ){0,2}?(?:more than|exceed|above|below|over)\b", "", prose[start:at]
    )
    return not re.search(_DISOWNING, before) and not re.search(_LEAVING, prose[start:end])


def _near(text: str, prose: str, at: int) -> frozenset[str]:
    start, end = _around(r"[.;!?]\s|\n", prose, at)
    return stems(text[start:end])
