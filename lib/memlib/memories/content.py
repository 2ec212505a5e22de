"""Checking and cleaning what a writer gives, before any of it reaches the disk."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import Any

from memlib.base import coerce, times
from memlib.base.dates import parse_time
from memlib.base.errors import InvalidInputError
from memlib.base.record import Json
from memlib.base.text import MARKER, choice, storable
from memlib.memories.anchors.anchorer import Anchorer
from memlib.memories.cues import MAX_CUES
from memlib.memories.model import KINDS, MAX_ITEMS, STATES
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace

MAX_TEXT_BYTES = 1_000_000
MAX_ITEM_CHARACTERS = 1_000
NEVER = ("", "never", "none")


def clean_kind(kind: object) -> str:
    word = coerce.as_text(kind, "kind").strip().lower()
    return choice({"behaviour": "behavior", "gotcha": "lesson"}.get(word, word), KINDS, "kind")


def split_tags(tags: object) -> list[str]:
    parts = (
        part.strip().lstrip("#").lower() for tag in coerce.as_texts(tags, "tags") for part in tag.split(",")
    )
    return list(dict.fromkeys(filter(None, parts)))


class Cleaner:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.anchorer = Anchorer(workspace)
        self._redactor = Redactor(workspace.db)

    def clean(self, **given: Any) -> Json:
        """The stored form of each field that is not None."""
        readers: dict[str, Callable[[Any], Any]] = {
            "text": self._text,
            "kind": clean_kind,
            "state": lambda state: choice(coerce.as_text(state, "state"), STATES, "state"),
            "tags": self._tags,
            "when": lambda when: self._items(when, "when"),
            "cues": self._cues,
            "about": lambda about: list(map(self.anchorer.explicit, self._items(about, "about"))),
            "pinned": lambda pinned: coerce.as_flag(pinned, "pin"),
            "branch": lambda branch: next(
                iter(self._items(coerce.as_text(branch, "branch"), "branch")), None
            ),
            "expires": self._expiry,
        }
        cleaned = {name: readers[name](value) for name, value in given.items() if value is not None}
        anchors = cleaned.pop("about", None)
        if mentioned := self.anchorer.automatic(cleaned.get("text", ""), anchors or []):
            anchors = [*(anchors or []), *mentioned]
        return cleaned if anchors is None else cleaned | {"anchors": anchors}

    def _redacted(self, text: str) -> str:
        return self._without_secrets(storable(text).strip())

    def _without_secrets(self, text: str) -> str:
        text, found = self._redactor.redact(text)
        for label in found:
            self._workspace.warn(f"a {label} was replaced by {MARKER} before saving")
        return text

    def _text(self, value: object) -> str:
        text = coerce.as_text(value, "text")
        if len(text) > MAX_TEXT_BYTES or len(text.encode(errors="replace")) > MAX_TEXT_BYTES:
            raise InvalidInputError(
                "the text is over the limit of 1 MB", "Split it, or save a summary.", code="too_large"
            )
        if not (text := self._redacted(text)):
            raise InvalidInputError("the text is empty", "Say what to remember.")
        return text

    def _tags(self, value: object) -> list[str]:
        """Counted again once they are split, since one item may hold many."""
        return self._items(split_tags(self._items(value, "tags")), "tags")

    def _cues(self, value: object) -> list[str]:
        """One too many is no reason to refuse the memory."""
        given = list(dict.fromkeys(" ".join(cue.split()) for cue in self._items(value, "cues")))
        if len(given) > MAX_CUES:
            self._workspace.warn(
                f"a memory has at most {MAX_CUES} cues, so only the first {MAX_CUES} were kept"
            )
        return given[:MAX_CUES]

    def _items(self, value: object, name: str) -> list[str]:
        items = coerce.as_texts(value, name)
        if len(items) > MAX_ITEMS or any(len(item) > MAX_ITEM_CHARACTERS for item in items):
            raise InvalidInputError(
                f"`{name}` takes at most {MAX_ITEMS} items of {MAX_ITEM_CHARACTERS:,} characters",
                code="too_large",
            )
        return list(dict.fromkeys(map(self._redacted, items)))

    def _expiry(self, value: object) -> str | None:
        if not isinstance(value, datetime):
            value = coerce.as_text(value, "expires")
            if value.strip().lower() in NEVER:
                return None
        expires = parse_time(value, ahead=True, end_of_day=True)
        if expires <= times.now():
            self._workspace.warn("the expiry is in the past, so the memory will not be recalled")
        return expires
