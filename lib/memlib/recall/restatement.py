"""Whether a Markdown file says all that a text does.

Hiding a memory that adds something costs more than repeating one. So each of its sentences must have all of its
telling words in one sentence of the file, which says little else and does not differ from it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from memlib.memories.trigger_words import READ_CHARACTERS, key_words
from memlib.search.letters import fold

MIN_SHARE = 0.6  # of the words of a file's sentence; the others may be a condition that the memory lacks
# Words that leave an instruction as it is. Negations are compared apart.
_PADDING = key_words("always never must every sure remember note important project repo repository codebase")
_ITEM_START = r"\n\s*\n|\n(?=\s*(?:[-*+|#>]|\d+[.)] ))"
_SENTENCE_END = r"(?<=[.!?;])\s+"


def says(file: str, text: str) -> bool:
    if len(text) > READ_CHARACTERS or not (words := _words(text)):
        return False
    folded = file.lower() if text.isascii() else fold(file)
    return all(word in folded for word in words) and all(_is_said(each, file) for each in _sentences(text))


def _words(text: str) -> set[str]:
    return key_words(text.replace("n't", " not").replace("n\u2019t", " not")) - _PADDING


def _sentences(text: str) -> list[str]:
    return [
        " ".join(sentence.split())
        for item in re.split(_ITEM_START, text)
        for sentence in re.split(_SENTENCE_END, re.sub(r"^\s*\d+[.)] ", "", item))
        if sentence.strip()
    ]


def _is_said(sentence: str, file: str) -> bool:
    from memlib.memories.opposites import difference

    if not (words := _words(sentence)):
        return True
    for lead, theirs in _sentences_with(max(words, key=len), file):
        their_words = _words(theirs)
        if (
            words <= their_words | _words(lead)
            and len(words & their_words) >= max(MIN_SHARE * len(their_words), 1)
            and not difference(sentence, theirs)
            and difference("", lead) != "negation"  # as in a list under "Never:"
            and _in_one_order(sentence, theirs)
        ):
            return True
    return False


def _sentences_with(word: str, file: str) -> Iterator[tuple[str, str]]:
    """Each with the heading, or the line ending in a colon, that it stands under."""
    lead = ""
    for item in re.split(_ITEM_START, re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", file)):
        if item.lstrip().startswith("#"):
            lead, _, item = item.lstrip().partition("\n")
        if word in fold(lead + item):
            yield from ((lead, sentence) for sentence in _sentences(item))
        if item.rstrip("*_ \n").endswith(":"):
            lead = item


def _in_one_order(ours: str, theirs: str) -> bool:
    """A sentence such as "npm for the site, yarn for the app" has its opposite's words. One phrase may have moved."""
    first, second = (
        list(dict.fromkeys(word for token in text.split() for word in sorted(_words(token))))
        for text in (ours, theirs)
    )
    first, second = [word for word in first if word in second], [word for word in second if word in first]
    return any(first == second[cut:] + second[:cut] for cut in range(len(second)))
