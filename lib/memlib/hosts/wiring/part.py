"""One piece of wiring, which lives in one file."""

from __future__ import annotations

import hashlib
import json
from abc import ABC, abstractmethod

from memlib.hosts.wiring.launch import LINK_FOLDER

# For each entry, the digest of what mem wrote, or THEIRS if the user had written it before mem came.
Marks = dict[str, str]
THEIRS = "theirs"


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]


def claim(marks: Marks, key: str, found: object, wanted: object) -> bool:
    """Whether mem may write `wanted` over `found`, which is so unless the user wrote or edited it."""
    if found is None or found == wanted or marks.get(key) == digest(found):
        marks[key] = digest(wanted)
        return True
    marks.setdefault(key, THEIRS)
    return False


def is_theirs(marks: Marks, key: str, found: object) -> bool:
    """Whether the user wrote it by hand. One that a teammate's setup wrote has no mark here, but names the links."""
    return marks.get(key) == THEIRS and LINK_FOLDER not in str(found)


class Part(ABC):
    """Its methods map a file's text to text, with "" for a missing file. ValueError means unreadable."""

    name: str
    essential = True  # the host counts as wired if this is there, and as broken if it is not

    def __init__(self, path: str) -> None:
        self.path = path

    @abstractmethod
    def add(self, text: str, marks: Marks) -> str:
        """With this part added or refreshed. Updates `marks`."""

    @abstractmethod
    def remove(self, text: str, marks: Marks) -> str:
        """Without this part, but for what is the user's own work."""

    @abstractmethod
    def is_in(self, text: str) -> bool:
        """Whether any of it is there. A file that never mentions mem is not parsed."""

    @abstractmethod
    def is_current(self, text: str) -> bool:
        """Whether it is there just as this release writes it."""

    def is_warm(self, text: str) -> bool:
        """Whether it sends hooks to a process that lives on."""
        return False

    def is_blank(self, text: str) -> bool:
        """Whether the file has nothing worth keeping."""
        return not text.strip()


class Together(Part):
    """Parts that share a file. They come and go as one, since setup keeps one record of each file."""

    def __init__(self, *parts: Part) -> None:
        super().__init__(parts[0].path)
        self._parts = parts
        self.name = " and ".join(part.name for part in parts)

    def add(self, text: str, marks: Marks) -> str:
        for part in self._parts:
            text = part.add(text, marks)
        return text

    def remove(self, text: str, marks: Marks) -> str:
        for part in reversed(self._parts):
            text = part.remove(text, marks)
        return text

    def is_in(self, text: str) -> bool:
        return any(part.is_in(text) for part in self._parts)

    def is_current(self, text: str) -> bool:
        return all(part.is_current(text) for part in self._parts)

    def is_blank(self, text: str) -> bool:
        return all(part.is_blank(text) for part in self._parts)
