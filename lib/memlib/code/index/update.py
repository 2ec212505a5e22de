"""Bringing an index into line with its tree, in one transaction."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

from memlib.base import deadlines
from memlib.base.errors import MemError
from memlib.base.progress import progress_bar
from memlib.base.text import storable
from memlib.code.index import chunks
from memlib.code.index.file_update import Content, Examined, examine, resolve
from memlib.code.index.snapshot import Drift, Snapshot
from memlib.code.index.tables import EDGE_INDEXES, SYMBOL_INDEXES, IndexDatabase, installation
from memlib.code.index.workers import spread, workers_for
from memlib.code.resolve.project import (
    Question,
    RecordingProject,
    about_exports,
    about_presence,
    files_that_asked,
)
from memlib.code.source import skipped_by_name
from memlib.store.redactions import Redactor
from memlib.store.workspace import Workspace

Item = TypeVar("Item")
Result = TypeVar("Result")
_CACHE_KILOBYTES = 40_000
_MANY_FILES = 2


def _ending(path: str) -> str:
    return path.rpartition(".")[2]


class Update:
    """`run` raises TimeoutError if the deadline passes, and then changes nothing."""

    def __init__(
        self, workspace: Workspace, db: IndexDatabase, root: str, deadline: float | None = None
    ) -> None:
        self._workspace, self._db, self._root, self._deadline = workspace, db, root, deadline
        self._known: dict[str, tuple[bytes | None, str | None]] = {}
        self._questions: set[Question] = set()  # those whose answers have changed
        self._parsed: set[str] = set()
        self._endings: Counter[str] = Counter()  # of the files to read
        self._fresh = False
        # A store that is not there has banned nothing, and asking it would set up an empty one in memory.
        self._redactor = Redactor(workspace.db if workspace.db.exists else None)
        self.read = 0  # files that were new or had changed
        self.removed = 0

    def run(self, drift: Drift, include: list[str], ceiling: int | None = None) -> None:
        db = self._db
        db.run(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
        self._known = {row[0]: row[1:] for row in db.rows("SELECT path, digest, skipped FROM listed")}
        self._fresh = not self._known
        snapshot, paths = self._list(include, ceiling) if drift.relist else (drift.snapshot, set(self._known))
        stamps = {path: stamp for path, stamp in drift.snapshot.files.items() if path in paths}
        # A file with no stamp is new, is skipped for its name, or came with a copy of a sibling's index.
        unstamped = {path: skipped_by_name(path) for path in sorted(paths - stamps.keys()) if drift.relist}
        to_read = paths.intersection(drift.files) | {path for path, reason in unstamped.items() if not reason}
        self._endings.update(map(_ending, to_read))
        with db.write():
            self._remove(sorted(self._known.keys() - paths))
            self._store([Examined(path, skipped=reason) for path, reason in unstamped.items() if reason])
            for batch in self._examine_all(sorted(to_read)):
                stamps.update((each.path, each.stamp) for each in batch)
                self._store(batch)
            self._resolve(self._parsed | files_that_asked(db, self._questions))
            db.run(SYMBOL_INDEXES + EDGE_INDEXES)
            db.set_state("snapshot", tuple(snapshot._replace(files=stamps)))
            db.set_state("installation", installation())

    def _list(self, include: list[str], ceiling: int | None) -> tuple[Snapshot, set[str]]:
        from memlib.code.index.file_list import Lister

        workspace = self._workspace
        own = [workspace.paths.data, workspace.paths.cache, workspace.paths.models]
        lister = Lister(self._root, workspace.checkout, include, own, workspace.env)
        paths = lister.paths(ceiling, self._deadline)
        if include and not any(map(lister.includes, paths)):
            workspace.warn(
                f"no file matches index.include ({', '.join(include)}), whose paths start at the root"
            )
        unnameable = {path for path in paths if not path.isascii() and storable(path) != path}
        if unnameable:
            workspace.warn(f"not indexing files whose names are not UTF-8: {len(unnameable):,}")
        banned = {path for path in {*paths, *lister.stamps} if self._redactor.without_banned(path) != path}
        stamps = {path: stamp for path, stamp in lister.stamps.items() if path not in banned}
        entries = {path: listing for path, listing in lister.entries.items() if path not in banned}
        return Snapshot(include, stamps, {}, entries), paths - unnameable - banned

    def _examine_all(self, paths: list[str]) -> Iterator[list[Examined]]:
        """A grammar may crash. Each parse is tried first if that would end this process, or has ended a worker."""
        workers, done = workers_for(len(paths)), 0
        try:
            for batch in self._spread("Parsing", partial(self._examine, workers == 1), paths, workers):
                done += len(batch)
                yield batch
        except MemError as error:
            if error.code != "died":
                raise
            yield from self._spread("Parsing", partial(self._examine, True), paths[done:], workers)

    def _examine(self, careful: bool, path: str) -> Examined:
        digest = self._known.get(path, (None, None))[0]
        return examine(
            self._root, path, digest, self._redactor, self._endings[_ending(path)] > _MANY_FILES, careful
        )

    def _spread(
        self, label: str, function: Callable[[Item], Result], items: Sequence[Item], workers: int
    ) -> Iterator[list[Result]]:
        with (
            progress_bar(label, len(items), "files") as advance,
            closing(spread(function, items, workers, self._deadline)) as batches,
        ):
            for batch in batches:
                yield batch
                advance(len(batch))

    def _remove(self, paths: list[str]) -> None:
        for path in paths:
            deadlines.check(self._deadline)
            self._questions.update(about_presence(path))
            self._replace(path, None)
            self._db.run("DELETE FROM listed WHERE path = ?", (path,))
        if were_read := [path for path in paths if self._was_read(path)]:
            chunks.remove_chunks(self._db, were_read)
        self.removed += len(were_read)

    def _was_read(self, path: str) -> bool:
        return path in self._known and not self._known[path][1]

    def _store(self, batch: list[Examined]) -> None:
        changed = [each for each in batch if self._known.get(each.path) != (each.digest, each.skipped)]
        if not changed:
            return
        for each in changed:
            if each.path not in self._known and not self._fresh:
                self._questions.update(about_presence(each.path))
            self._replace(each.path, each.content)
        rows = [(each.path, each.digest, each.skipped) for each in changed]
        self._db.run_many("INSERT OR REPLACE INTO listed VALUES (?, ?, ?)", rows)
        new = {each.path: each.content.chunks for each in changed if each.content}
        outdated = [each.path for each in changed if self._was_read(each.path)]
        self.read += len(new)
        self.removed += len(set(outdated) - new.keys())
        if outdated:
            chunks.replace_chunks(self._db, {path: new.pop(path, []) for path in outdated})
        chunks.add_chunks(self._db, new)

    def _replace(self, path: str, content: Content | None) -> None:
        """Swap what is stored of a file for its new content, and note which answers that changes."""
        old_exports, old_symbols = self._erase(path) if self._was_read(path) else ({}, set())
        exports, symbols = self._insert(path, content) if content else ({}, set())
        gone, new = old_exports.keys() - exports.keys(), [key for key in exports if key not in old_exports]
        self._db.run_many("DELETE FROM exported WHERE key = ? AND path = ?", [(key, path) for key in gone])
        self._db.run_many("INSERT INTO exported VALUES (?, ?)", [(key, path) for key in new])
        if not self._fresh:
            self._questions.update(about_exports(path, old_exports, exports))
            self._questions.update(("defines", symbol) for symbol in old_symbols ^ symbols)
            self._questions.add(("text", path))

    def _erase(self, path: str) -> tuple[dict[str, Any], set[str]]:
        db = self._db
        stored = db.value("DELETE FROM parses WHERE path = ? RETURNING exports", (path,))
        exports = db.unpack(stored) if stored else {}
        db.run("DELETE FROM files WHERE path = ?", (path,))
        db.run("DELETE FROM asked WHERE path = ?", (path,))
        self._erase_edges(path)
        return exports, {path, *db.column("DELETE FROM symbols WHERE path = ? RETURNING symbol", (path,))}

    def _erase_edges(self, path: str) -> None:
        self._db.run(
            "DELETE FROM edges WHERE origin = ?1 OR (origin >= ?1 || '::' AND origin < ?1 || ':;')", (path,)
        )

    def _insert(self, path: str, content: Content) -> tuple[dict[str, Any], set[str]]:
        db = self._db
        db.run("INSERT INTO files VALUES (?, ?, ?)", (path, content.language, content.gist))
        if not content.language:
            return {}, {path}
        exports = db.unpack(content.exports)
        db.run("INSERT INTO parses VALUES (?, ?, ?)", (path, content.exports, content.rest))
        db.run_many("INSERT OR IGNORE INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", content.symbols)
        self._parsed.add(path)
        return exports, {path, *(row[0] for row in content.symbols)}

    def _resolve(self, paths: set[str]) -> None:
        if not paths:
            return
        db, project = self._db, RecordingProject(self._db, self._root)
        parses = [db.rows("SELECT * FROM parses WHERE path = ?", (path,))[0] for path in sorted(paths)]
        if (workers := workers_for(len(parses))) > 1:
            project.load_all()
        for batch in self._spread(
            "Resolving",
            lambda row: resolve(project, row[0], db.unpack(row[1]), db.unpack(row[2])),
            parses,
            workers,
        ):
            db.run(SYMBOL_INDEXES)  # now, while the workers keep the other cores busy
            for each in batch:
                if each.path not in self._parsed:
                    self._erase_edges(each.path)
                if each.failure:
                    self._workspace.warn(f"{each.path} has no edges: {each.failure}")
            db.run_many(
                "INSERT INTO edges VALUES (?, ?, ?, ?, ?)", [row for each in batch for row in each.edges]
            )
            db.run_many("INSERT OR REPLACE INTO asked VALUES (?, ?)", [(e.path, e.questions) for e in batch])
