"""The `Project` that resolvers ask, which notes each question so that an update knows whom a change concerns."""

from __future__ import annotations

import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from memlib.code.facts import Answer
from memlib.code.index.tables import IndexDatabase
from memlib.code.source import decoded, read_source

Question = tuple[str, ...]
_ANY_FILE = ""


def checksums(questions: Iterable[Question]) -> set[int]:
    """Two questions that share one only cost a needless resolution."""
    return {zlib.crc32("\0".join(question).encode(errors="replace")) for question in questions}


def packed(questions: Iterable[Question]) -> bytes:
    return array("I", sorted(checksums(questions))).tobytes()


def files_that_asked(db: IndexDatabase, questions: set[Question]) -> set[str]:
    wanted = checksums(questions)
    rows = db.stream("SELECT path, questions FROM asked") if wanted else ()
    return {path for path, asked in rows if not wanted.isdisjoint(array("I", asked))}


def about_presence(path: str) -> list[Question]:
    """The questions whose answers change when a file comes or goes."""
    folder, _, name = path.rpartition("/")
    return [("exists", path), ("in", folder), ("named", name)]


def about_exports(path: str, old: dict[str, Any], new: dict[str, Any]) -> list[Question]:
    changed = [key for key in old.keys() | new.keys() if old.get(key) != new.get(key)]
    return [
        *(("export", path, key) for key in changed),
        *(("export", _ANY_FILE, key) for key in changed),
        *(("exporting", key) for key in old.keys() ^ new.keys()),
    ]


def _generalised(questions: set[Question]) -> set[Question]:
    """One question stands for those put to each of the files that export a name, of which there may be thousands."""
    return {
        ("export", _ANY_FILE, each[2])
        if each[0] == "export" and ("exporting", each[2]) in questions
        else each
        for each in questions
    }


class RecordingProject:
    def __init__(self, db: IndexDatabase, root: str) -> None:
        self.asked: set[Question] = set()
        self._db, self._root = db, root
        self._skipped: dict[str, str | None] = dict(db.rows("SELECT path, skipped FROM listed ORDER BY path"))
        self._exports: dict[str, dict[str, Any]] = {}
        self._exporters: dict[str, list[str]] = {}
        self._texts: dict[str, str | None] = {}
        self._symbols: set[str] = set()
        self._shared: dict[tuple[object, ...], tuple[Any, set[Question]]] = {}
        self._loaded = False

    def load_all(self) -> None:
        """After this no question needs the database, which a forked worker must not use."""
        for path, exports in self._db.stream("SELECT path, exports FROM parses ORDER BY path"):
            self._exports[path] = self._db.unpack(exports)
            for key in self._exports[path]:
                self._exporters.setdefault(key, []).append(path)
        self._symbols = set(self._db.column("SELECT symbol FROM symbols"))
        self._loaded = True

    def exists(self, path: str) -> bool:
        self.asked.add(("exists", path))
        return path in self._skipped

    def export(self, path: str, key: str) -> Any:
        self.asked.add(("export", path, key))
        if path not in self._exports:
            if self._loaded or path not in self._skipped:
                return None
            stored = self._db.value("SELECT exports FROM parses WHERE path = ?", (path,))
            self._exports[path] = self._db.unpack(stored) if stored else {}
        return self._exports[path].get(key)

    def files_exporting(self, key: str) -> list[str]:
        self.asked.add(("exporting", key))
        if not self._loaded and key not in self._exporters:
            self._exporters[key] = self._db.column(
                "SELECT path FROM exported WHERE key = ? ORDER BY 1", (key,)
            )
        return self._exporters.get(key, [])

    def files_in(self, folder: str) -> list[str]:
        self.asked.add(("in", folder))
        return list(self._by_folder.get(folder, ()))

    def files_named(self, name: str) -> list[str]:
        self.asked.add(("named", name))
        return list(self._by_name.get(name, ()))

    def text(self, path: str) -> str | None:
        self.asked.add(("text", path))
        if path not in self._texts:
            data = read_source(self._root, path) if self._was_read(path) else None
            self._texts[path] = decoded(data) if isinstance(data, bytes) else None
        return self._texts[path]

    def shared(self, function: Callable[..., Answer], *arguments: object) -> Answer:
        key = (function, *arguments)
        if key not in self._shared:
            asked_before, self.asked = self.asked, set()
            try:
                self._shared[key] = (function(*arguments, self), _generalised(self.asked))
            finally:
                self.asked = asked_before
        answer: Answer
        answer, questions = self._shared[key]
        self.asked |= questions
        return answer

    def defines(self, symbol: str) -> bool:
        """Whether an edge may lead there."""
        self.asked.add(("defines", symbol))
        if symbol in self._symbols or self._was_read(symbol):
            return True
        return not self._loaded and bool(self._db.value("SELECT 1 FROM symbols WHERE symbol = ?", (symbol,)))

    def _was_read(self, path: str) -> bool:
        return path in self._skipped and not self._skipped[path]

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        return self._grouped(0)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return self._grouped(2)

    def _grouped(self, part: int) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for path in self._skipped:
            groups[path.rpartition("/")[part]].append(path)
        return groups
