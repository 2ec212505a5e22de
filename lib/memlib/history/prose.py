"""Telling the prose that gives a reason or a rule from the rest of a message."""

from __future__ import annotations

import re
from typing import NamedTuple

READ_CHARACTERS = 12_000  # of one message
SHORT_CHARACTERS = 1_200  # a longer message is a document or a paste, and only its best paragraphs count
PARAGRAPH_CHARACTERS = 700
MIN_WORDS = 5
PLAIN_SHARE = 0.6
DOCUMENT_WORTH = 0.35  # the least that a paragraph of a longer message must have

# How English marks a reason or a rule, with how sure a sign each is. They are combined as independent chances.
_SIGNS = (
    (
        0.5,
        r"because|otherwise|so that|that'?s why|the reason|on purpose|deliberate(?:ly)?|intentional(?:ly)?|by design"
        r"|turn(?:s|ed) out|root cause|(?:to|this|which) (?:avoids?|prevents?)|we (?:decided|agreed)",
    ),
    (
        0.35,
        r"must|never|always|caus(?:e[sd]|ing)|due to|led to|leads to|broke|breaks|rather than|since(?! \d)",
    ),
    (
        0.2,
        r"instead|should(?:n'?t| not)|do(?:n'?t| not)|can(?:'t|not)|only|exactly|except|unless|at (?:most|least)"
        r"|ha(?:s|ve) to|no longer|previously|would|keep|stays?|wins?|so (?:we|it|the|a|they)|rule|policy",
    ),
)
_SIGN = "|".join(rf"\b({words})\b" for _, words in _SIGNS)
PLAIN_WORTH = 0.15  # of a few sentences with no such sign, as in another language
PLAIN_WORDS = 15
QUESTION_SHARE = 0.3  # a question settles nothing, though it may give its reason

_CORRECTION = (
    r"(?i)^\W*(?:(?:oh|ah|hmm+|ok|okay|sorry|but|wait)\W+)*"
    r"(?:no(?:pe)?[,.!:;\s]+[-—]?(?!worries|problem|need|thanks)|wrong|stop\b|don'?t\b"
    r"|do not|never\b|revert|undo"
    r"|not (?!sure)|careful|almost|actually(?!.*\?)"
    r"|th(?:at|is)(?:'s| is| was) (?:wrong|incorrect|not)|i (?:said|told|meant|didn'?t))"
    r"|\b(?:you (?:should(?:n'?t| not)|must not|broke)|(?:change|put|set) (?:it|that|this) back"
    r"|not what i|corrections?)\b"
)
_AMENDMENT = (
    r"(?i)\b(?:amend\w*|supersed\w+|overrul\w+|revisit\w*|from now on|going forward|change of plan|changed my mind"
    r"|we (?:decided|agreed|settled|said)|(?:old|new|earlier|previous) (?:rule|decision|policy)|no longer holds)\b"
)
_FENCED = r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)"
# Headings, tables, quoted output and git's trailers.
_NOT_PROSE = r"[#|>$❯]|[-=*_]{3}|[A-Z][a-z]+(?:-[A-Za-z]+)+: |\W*Generated with "
_HEADING = r"(?m)^#{1,6} "
# A time, a place in a file, a level, a diff or a comment.
_LOGGED = (
    r"[\[{<+]|//|/\*|\S*\d:\d|\S+\.\w+:\d|(?:\S+ )?(?:ERR|WARN|INFO|DEBUG|FAIL)"
    r"|(?i:\w*(?:error|warning)|hint|fatal):"
)
_ITEM = r"(?:[-*+•]|\d{1,2}[.)]) "
_SENTENCE_END = r"(?<=[.?!])\s+"


class Paragraph(NamedTuple):
    text: str
    worth: float


def is_correction(text: str) -> bool:
    return len(text) <= SHORT_CHARACTERS and bool(re.search(_CORRECTION, text.replace("’", "'")))


def is_amendment(text: str) -> bool:
    return len(text) <= SHORT_CHARACTERS and bool(re.search(_AMENDMENT, text))


def is_question(text: str) -> bool:
    return text.endswith("?") or text.lower().startswith(("can you", "could you", "can we"))


def is_item(text: str) -> bool:
    return bool(re.match(_ITEM, text))


def combined(worths: list[float]) -> float:
    doubt = 1.0
    for worth in worths:
        doubt *= 1 - worth
    return 1 - doubt


def worth_of(text: str) -> float:
    """From 0 to 1. Each sign counts once, however often it comes."""
    found: dict[str, float] = {}
    for sentence in re.split(_SENTENCE_END, text.lower().replace("’", "'")):
        asks = is_question(sentence)
        for sign in re.finditer(_SIGN, sentence):
            worth = _SIGNS[(sign.lastindex or 1) - 1][0] * (QUESTION_SHARE if asks else 1)
            found[sign[0]] = max(worth, found.get(sign[0], 0))
    plain = [PLAIN_WORTH] if text.count(" ") >= PLAIN_WORDS and not is_question(text) else []
    return combined([*found.values(), *plain])


def _is_prose(text: str) -> bool:
    """Code and logs have few plain words."""
    words = text.split()
    if not text.isascii() and len(words) < MIN_WORDS:  # a script without spaces
        return sum(map(str.isalpha, text)) > 4 * MIN_WORDS
    plain = sum(word.strip(".,;:!?()*\"'").replace("'", "").replace("-", "").isalpha() for word in words)
    return plain >= MIN_WORDS and plain >= PLAIN_SHARE * sum(any(map(str.isalnum, word)) for word in words)


def own_sentences(text: str) -> list[str]:
    """What a person wrote, without what they pasted: code, logs, and a document from its first heading on."""
    if text.startswith('"') and text.endswith('"'):  # a host's command line may quote the whole prompt
        text = text[1:-1]
    if len(text) > SHORT_CHARACTERS:  # their words come before a paste, or after it
        first, *_ = text[:SHORT_CHARACTERS].split("\n")
        *_, last = text[-SHORT_CHARACTERS:].rstrip().split("\n")
        is_document = "\n#" in text[:READ_CHARACTERS]
        ends = [first] if is_document or is_item(last.strip()) else [first, last]
        text = "\n".join(line for line in ends if len(line) <= PARAGRAPH_CHARACTERS)
    typed = re.split(_HEADING, re.sub(_FENCED, "", text), maxsplit=1)[0]
    lines = [line.strip() for line in typed.split("\n") if not line.startswith(("    ", "\t"))]
    own = [line for line in lines if line and not re.match(f"{_NOT_PROSE}|{_LOGGED}", line)]
    return [sentence for line in own for sentence in re.split(_SENTENCE_END, line)]


def paragraphs(text: str) -> list[Paragraph]:
    """Its prose, on one line for each paragraph or item of a list. A long paragraph is cut between sentences."""
    blocks: list[str] = [""]
    for line in map(str.strip, re.sub(_FENCED, "", text[:READ_CHARACTERS]).split("\n")):
        if not line or re.match(_NOT_PROSE, line):
            blocks.append("")
        elif is_item(line):
            blocks.append(line)
        else:
            blocks[-1] = f"{blocks[-1]} {line}".lstrip()
    pieces: list[str] = []
    for block in filter(None, blocks):
        pieces.append("")
        for sentence in re.split(_SENTENCE_END, block):
            if pieces[-1] and len(pieces[-1]) + len(sentence) > PARAGRAPH_CHARACTERS:
                pieces.append("")
            pieces[-1] = f"{pieces[-1]} {sentence}".lstrip()
    return [Paragraph(piece, worth_of(piece)) for piece in pieces if _is_prose(piece)]


def best_of(text: str, room: int, *, items: bool = True) -> list[Paragraph]:
    """The paragraphs most worth quoting that fit in `room` characters, in their own order."""
    found = [each for each in paragraphs(text) if items or not is_item(each.text)]
    if len(text) > SHORT_CHARACTERS:
        found = [each for each in found if each.worth >= DOCUMENT_WORTH]
    kept: list[Paragraph] = []
    for paragraph in sorted(found, key=lambda each: -each.worth):
        if len(paragraph.text) <= room:
            kept.append(paragraph)
            room -= len(paragraph.text)
    return [each for each in found if each in kept]
