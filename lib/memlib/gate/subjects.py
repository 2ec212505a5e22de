"""What a write or a recall is about, as words."""

from __future__ import annotations

import os
from collections import Counter

from memlib.base.text import MARKER
from memlib.hosts.actions import Action
from memlib.search.query import STOP_WORDS
from memlib.search.terms import WORD, name_parts
from memlib.store.database import Database

READ_CHARACTERS = 4_000
MAX_PATHS = 8
QUERY_WORDS = 5
_WORD_LENGTHS = range(3, 25)  # longer is encoded data
# Any code has these, so they say nothing of its subject.
_SYNTAX = frozenset(
    """def class return import self const let var function func else elif while true false none null nil int str
    string bool void public private static async await try except catch raise throw new pub use mut type export
    default package include pass print len err src lib echo sudo dev tmp""".split()
)


def words_of(text: str) -> list[str]:
    """The most frequent first."""
    parts = (part for word in WORD.findall(text[:READ_CHARACTERS]) for part in name_parts(word))
    counts = Counter(part for part in parts if len(part) in _WORD_LENGTHS and part.isalpha())
    return [word for word, _ in counts.most_common() if word not in STOP_WORDS and word not in _SYNTAX]


def file_words(action: Action) -> list[str]:
    return words_of(
        " ".join(os.path.splitext(os.path.basename(path))[0] for path in action.paths[:MAX_PATHS])
    )


def subject_of(action: Action) -> list[str]:
    """The words of the files' names, then those of the new text or the command."""
    text = (action.content or action.command)[:READ_CHARACTERS].replace(action.cwd + "/", "")
    return list(dict.fromkeys([*file_words(action), *words_of(text)]))


def query_for(db: Database, action: Action) -> str:
    """A recall that would be relevant to the action. It is stored, and a password on its own would not be known."""
    from memlib.store.redactions import Redactor

    text = Redactor(db).redact((action.content or action.command)[:READ_CHARACTERS])[0].replace(MARKER, " ")
    action = action.replace(content="", command=text)
    named = file_words(action)
    others = [word for word in subject_of(action) if word not in named]
    return " ".join([*named[: QUERY_WORDS - 2], *others][:QUERY_WORDS]) or "conventions and pitfalls"
