"""Which memories an agent has been given already, by its host's instruction files.

Hiding a memory that adds something costs more than repeating one. So each of its sentences must have all of its
telling words in one sentence of a file, which says little else and does not differ from it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property

from memlib.hosts import get_host, wired_hosts
from memlib.hosts.instructions import loaded_by
from memlib.memories.anchors.status import is_stale
from memlib.memories.model import Memory
from memlib.memories.trigger_words import READ_CHARACTERS, key_words
from memlib.search.letters import fold
from memlib.store.workspace import Workspace

MIN_SHARE = 0.6  # of the words of a file's sentence; the others may be a condition that the memory lacks
# Words that leave an instruction as it is. Negations are compared apart.
_PADDING = "always never must every sure remember note important project repo repository codebase"
_ITEM_START = r"\n\s*\n|\n(?=\s*(?:[-*+|#>]|\d+[.)] ))"
_SENTENCE_END = r"(?<=[.!?;])\s+"


class InstructionFiles:
    """Those of the workspace's host. For a person, those of any host; for an unknown agent, none."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @cached_property
    def _root(self) -> str:
        checkout = self._workspace.checkout
        return checkout.root if checkout else self._workspace.cwd

    @cached_property
    def _texts(self) -> dict[str, str]:
        workspace = self._workspace
        if workspace.db.served:
            return {}
        is_agent = workspace.author == "agent"
        hosts = [get_host(workspace.host or "")] if is_agent else list(wired_hosts().values())
        return {
            path: text
            for host in hosts
            for path, text in loaded_by(host, self._root, workspace.cwd, workspace.env).items()
        }

    @cached_property
    def _lowered(self) -> dict[str, str]:
        return {path: text.lower() for path, text in self._texts.items()}

    def saying(self, memory: Memory) -> str | None:
        """The file that says all of it. A stale memory is news: it warns that the file is out of date too."""
        return None if is_stale(memory) else self.saying_text(memory.text)

    def saying_text(self, text: str) -> str | None:
        """Its path from the project's root, or in full if it is the user's own."""
        if not self._texts or len(text) > READ_CHARACTERS or not (words := _words(text)):
            return None
        for path, lowered in self._lowered.items():
            # Most memories end here, before a file is taken apart.
            if all(word in lowered for word in words if word.isascii() and text.isascii()) and all(
                _is_said(sentence, self._texts[path]) for sentence in _sentences(text)
            ):
                return path.removeprefix(os.path.join(self._root, ""))
        return None


def _words(text: str) -> set[str]:
    return key_words(text.replace("n't", " not").replace("n\u2019t", " not")) - _PADDING_WORDS


_PADDING_WORDS = key_words(_PADDING)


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
    """ "npm for the site, yarn for the app" has the words of its opposite. One phrase may have moved."""
    first, second = (
        list(dict.fromkeys(word for token in text.split() for word in sorted(_words(token))))
        for text in (ours, theirs)
    )
    first, second = [word for word in first if word in second], [word for word in second if word in first]
    return any(first == second[cut:] + second[:cut] for cut in range(len(second)))
