"""The chosen model, joined to its vectors for this database."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from memlib.base.errors import ModelError, StorageError
from memlib.base.text import count
from memlib.embed import catalog
from memlib.embed.catalog import ModelFile
from memlib.embed.feed import Feed, model_choice, request_embedding
from memlib.embed.vectors import VectorStore, vector_files
from memlib.store import jobs
from memlib.store.connection import Connection, as_list
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    from memlib.embed.calibration import Calibration
    from memlib.embed.model import Floats, Model

SLICE_TEXTS = 64
SLICE_CHARACTERS = 8_000  # a second or two of work
INLINE_CHARACTERS = 4_000  # what a command embeds itself, rather than leave to the worker


class Passage(NamedTuple):
    sequence: int
    scope: str
    key: int
    text: str


def find_model(workspace: Workspace, *, download: bool) -> ModelFile | None:
    """The model to use, or None if the user wants none. The default stands in for one that has gone."""
    choice, cache = model_choice(workspace), workspace.paths.models
    if choice == catalog.NONE:
        return None
    if model := catalog.find_cached(choice, cache):
        return model
    try:
        if not download or (os.path.isabs(choice) and not os.path.isdir(choice)):
            raise catalog.missing(choice)
        from memlib.embed.fetch import fetch_unless_failed_lately

        return fetch_unless_failed_lately(choice, cache, workspace.warn)
    except ModelError as error:
        if not (model := catalog.find_cached(catalog.DEFAULT, cache)):
            raise
        workspace.warn(f"{error.message}, so {model.name} takes over. {error.hint}")
        return model


def count_pending(db: Connection, vectors: VectorStore, feed: Feed) -> int:
    sql = f"SELECT count(*) FROM ({feed.select}) WHERE sequence BETWEEN ? AND ?"
    return sum(db.value(sql, span) for span in vectors.unseen(feed.name))


class Embedder:
    def __init__(self, workspace: Workspace, file: ModelFile) -> None:
        self.workspace = workspace
        self.model = _load_beside_numpy(file)
        self.vectors = VectorStore.of(workspace, self.model.fingerprint)

    def close(self) -> None:
        self.vectors.close()

    @cached_property
    def calibration(self) -> Calibration:
        from memlib.embed.calibration import calibrate

        return calibrate(self.model, self.workspace.paths)

    def is_calibrated(self) -> bool:
        """Whether `calibration` can be had without the seconds that it takes to make."""
        from memlib.embed.calibration import stored_calibration

        if stored := stored_calibration(self.model, self.workspace.paths):
            self.calibration = stored
        return bool(stored)

    def embed_slice(
        self, feed: Feed, characters: int = SLICE_CHARACTERS, *, at_least_one: bool = True
    ) -> int:
        """Embed the newest texts that lack a vector. Returns how many texts it dealt with."""
        sql = f"SELECT sequence, scope, key, text FROM ({feed.select}) WHERE sequence BETWEEN ? AND ?"
        for index, (low, high) in enumerate(self.vectors.unseen(feed.name)):
            rows = self.workspace.db.rows(f"{sql} ORDER BY sequence DESC LIMIT {SLICE_TEXTS}", (low, high))
            passages = _within([Passage(*row) for row in rows], characters, at_least_one)
            if not passages:
                continue
            self._store(feed, passages)
            exhausted = len(passages) == len(rows) < SLICE_TEXTS
            top = high if index else passages[0].sequence  # the first span is open to future writes
            self.vectors.mark_seen(feed.name, low if exhausted else passages[-1].sequence, top)
            return len(passages)
        return 0

    def _store(self, feed: Feed, passages: list[Passage]) -> None:
        import numpy as np

        self.vectors.create()
        vectors: dict[int, Floats] = self.vectors.get([passage.key for passage in passages])
        texts = {passage.key: passage.text for passage in passages if passage.key not in vectors}
        owners, rows = self.model.embed_passages(list(texts.values()))
        vectors |= {key: rows[np.equal(owners, index)] for index, key in enumerate(texts)}
        with self.vectors.write():
            # Checked under the lock that a purge takes, so that no purged text's vector is written after it.
            sql = f"SELECT scope, key FROM ({feed.select}) WHERE sequence IN (SELECT value FROM json_each(?))"
            current = self.workspace.db.rows(sql, (as_list(passage.sequence for passage in passages),))
            for scope in {scope for scope, _ in current}:
                self.vectors.add(
                    feed.collection(scope), {key: vectors[key] for at, key in current if at == scope}
                )

    def catch_up(self, feed: Feed) -> None:
        """Embed the little that is new, and leave a backlog to the worker."""
        workspace = self.workspace
        if not count_pending(workspace.db, self.vectors, feed):
            return
        if not self.vectors.ready and vector_files(workspace):
            workspace.warn(f"the model is now {self.model.file.name}, so all text is being embedded again")
        try:
            self.embed_slice(feed, INLINE_CHARACTERS, at_least_one=False)
        except StorageError as error:
            if error.code not in ("read_only", "disk_full"):  # where it cannot write, mem still reads
                raise
        if waiting := count_pending(workspace.db, self.vectors, feed):
            workspace.warn(
                f"{count(waiting, 'text')} can only be found by words until embedded (`mem embed`)"
            )
            with suppress(StorageError):
                request_embedding(workspace)
                jobs.wake_worker(workspace)


@contextmanager
def optional_embedder(workspace: Workspace, *, download: bool = True) -> Iterator[Embedder | None]:
    """The embedder, or None and a warning if the model cannot be had."""
    try:
        file = find_model(workspace, download=download)
        embedder = Embedder(workspace, file) if file else None
    except (ModelError, StorageError) as error:
        workspace.warn(f"{error.message}; going by words alone. {error.hint}")
        embedder = None
    if embedder is None:
        yield None
    else:
        with closing(embedder):
            yield embedder


def _within(passages: list[Passage], characters: int, at_least_one: bool) -> list[Passage]:
    for index, passage in enumerate(passages):
        characters -= len(passage.text)
        if characters < 0:
            return passages[: max(index, int(at_least_one))]
    return passages


def _load_beside_numpy(file: ModelFile) -> Model:
    """Loading a model leaves Python's lock free, so numpy's slow import can run meanwhile."""
    from memlib.embed.bindings import library
    from memlib.embed.model import load_model

    library()
    importer = threading.Thread(target=__import__, args=("numpy",))
    importer.start()
    try:
        return load_model(file)
    finally:
        importer.join()
