"""What a prompt asks for, in the form in which passages are compared with it."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from memlib.history import prose, tokens

OPENING_CHARACTERS = 1_500  # a longer prompt goes on to steps and details
_DOCUMENT = "document"
_FOLDERS = r"(?<![\w@./-])/?(?:[\w@.-]+/){2,}"  # all the talk about a project has them


class Task(NamedTuple):
    words: set[str]
    names: set[str]
    is_document: bool  # a plan or a paste, which names much in passing

    @property
    def as_noted(self) -> set[str]:
        """For the session's later events."""
        return self.words | self.names | ({_DOCUMENT} if self.is_document else set())

    def names_any(self, *names: str) -> bool:
        return bool(self.names & tokens.tokens_of(tokens.STATED, map(os.path.basename, names)))


def task_in(prompt: str) -> Task:
    opening = re.sub(_FOLDERS, " ", prompt[:OPENING_CHARACTERS])
    names = tokens.tokens_of(tokens.STATED, tokens.names_in(opening))
    return Task(tokens.word_tokens(opening), names, len(prompt) > prose.SHORT_CHARACTERS)


def task_of(noted: set[str]) -> Task:
    return Task(tokens.of_part(noted, tokens.WORD), tokens.of_part(noted, tokens.STATED), _DOCUMENT in noted)
