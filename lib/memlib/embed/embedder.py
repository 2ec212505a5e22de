"""The chosen model, joined to its vectors for this database."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from memlib.base import model_choice, times
from memlib.base.errors import MemError, ModelError, StorageError
from memlib.base.text import count
from memlib.embed import catalog
from memlib.embed.catalog import ModelFile
from memlib.embed.feed import Feed, request_embedding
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
INLINE_CARDS = 40
SKIPPED_AT_ONCE = 1_000


class Passage(NamedTuple):
    sequence: int
    scope: str
    key: int
    text: str


def find_model(workspace: Workspace, *, download: bool) -> ModelFile | None:
    """The model to use, or None if the user wants none. The default stands in for one that has gone.

    A caller that may not download, such as a hook, gets no hosted model either.
    """
    choice, paths = workspace.model, workspace.paths
    if choice == model_choice.NONE or (
        model_choice.is_endpoint(choice) and (workspace.in_hook or not download)
    ):
        return None
    if model := catalog.find_cached(choice, paths):
        return model
    try:
        if not download or (os.path.isabs(choice) and not os.path.isdir(choice)):
            raise catalog.missing(choice)
        from memlib.embed.fetch import fetch_unless_failed_lately

        return fetch_unless_failed_lately(choice, paths, workspace.warn)
    except ModelError as error:
        if not (model := catalog.find_cached(model_choice.DEFAULT, paths)):
            raise
        workspace.warn(f"{error.message}, so {model.name} takes over. {error.hint}")
        return model


def count_pending(db: Connection, vectors: VectorStore, feed: Feed) -> int:
    sql = f"SELECT count(*) FROM ({feed.select}) WHERE sequence BETWEEN ? AND ?"
    return sum((feed.db or db).value(sql, span) for span in vectors.unseen(feed.bookmark))


def is_kept_up(vectors: VectorStore, feed: Feed) -> bool:
    """Code takes minutes to embed and gains little by it, so it waits until it has been asked for once."""
    if not feed.db:
        return True
    scope = feed.db.value(f"SELECT scope FROM ({feed.select}) LIMIT 1")
    return vectors.has(feed.collection(scope))


class Embedder:
    def __init__(self, workspace: Workspace, file: ModelFile, *, hasty: bool = False) -> None:
        self.workspace = workspace
        self.model = _load_hosted(workspace, file, hasty) if file.is_hosted else _load_beside_numpy(file)
        self._is_down = False  # so that a command waits for a failing endpoint only once
        self.vectors = VectorStore.of(workspace, self.model.fingerprint)

    def close(self) -> None:
        self.vectors.release()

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

    def query_vector(self, text: str) -> Floats | None:
        """None, and a warning, if the model fails."""
        with self._or_by_words():
            if not self._is_down:
                vector: Floats = self.model.embed_queries([text])[0]
                return vector
        return None

    @contextmanager
    def _or_by_words(self) -> Iterator[None]:
        try:
            yield
        except ModelError as error:
            self._is_down = True
            _warn_of_words(self.workspace, error)

    def embed_slice(
        self, feed: Feed, characters: int = SLICE_CHARACTERS, *, at_least_one: bool = True
    ) -> int:
        """Embed the newest texts that lack a vector. Returns how many texts it dealt with."""
        sql = f"SELECT sequence, scope, key, text FROM ({feed.select}) WHERE sequence BETWEEN ? AND ?"
        db = feed.db or self.workspace.db
        for index, (low, high) in enumerate(self.vectors.unseen(feed.bookmark)):
            rows = db.rows(f"{sql} ORDER BY sequence DESC LIMIT {SLICE_TEXTS}", (low, high))
            passages = _within([Passage(*row) for row in rows], characters, at_least_one)
            if not passages:
                continue
            self._store(feed, passages)
            exhausted = len(passages) == len(rows) < SLICE_TEXTS
            top = high if index else passages[0].sequence  # the first span is open to future writes
            self.vectors.mark_seen(feed.bookmark, low if exhausted else passages[-1].sequence, top)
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
            current = (feed.db or self.workspace.db).rows(
                sql, (as_list(passage.sequence for passage in passages),)
            )
            for scope in {scope for scope, _ in current}:
                self.vectors.add(
                    feed.collection(scope), {key: vectors[key] for at, key in current if at == scope}
                )

    def catch_up(self, *feeds: Feed, asked: bool = False) -> None:
        """Embed the little that is new, and leave a backlog to the worker: one of code, if it is `asked` for."""
        workspace, worktree = self.workspace, feeds[0].worktree
        if not (waiting := self._pending(feeds)):
            return
        if not (asked or waiting <= INLINE_CARDS or any(is_kept_up(self.vectors, feed) for feed in feeds)):
            return
        if not self.vectors.ready and vector_files(workspace):
            workspace.warn(f"the model is now {self.model.file.name}, so all text is being embedded again")
        try:
            if worktree and waiting > INLINE_CARDS:
                for feed in feeds:
                    self._skip_embedded(feed)
                waiting = self._pending(feeds)
            # The newest memories are the likeliest to be wanted, but no part of a backlog of code is.
            for feed in feeds if not worktree or waiting <= INLINE_CARDS else ():
                with self._or_by_words():
                    if not self._is_down and self.embed_slice(feed, INLINE_CHARACTERS, at_least_one=False):
                        self._resume_jobs()
        except StorageError as error:
            if error.code not in ("read_only", "disk_full"):  # where it cannot write, mem still reads
                raise
        if waiting := self._pending(feeds):
            what = count(waiting, "piece of code", "pieces of code") if worktree else count(waiting, "text")
            workspace.warn(f"{what} can only be found by words until embedded (`mem embed`)")
            with suppress(StorageError):
                request_embedding(workspace, worktree, asked=True)

    def _resume_jobs(self) -> None:
        """The endpoint answers again, perhaps after an outage that used up the job's attempts."""
        if self.model.file.is_hosted:
            for job in jobs.with_setting(self.workspace.db, "embed", "model", self.model.file.path):
                if job.error:
                    jobs.reschedule(self.workspace.db, job, times.now())

    def _skip_embedded(self, feed: Feed) -> None:
        """Pass over the texts that have their vectors from another worktree or branch, while there are such."""
        db = feed.db or self.workspace.db
        sql = (
            f"SELECT sequence, scope, key FROM ({feed.select}) WHERE sequence BETWEEN ? AND ? ORDER BY 1 DESC"
        )
        for index, (low, high) in enumerate(self.vectors.unseen(feed.bookmark)):
            while rows := db.rows(f"{sql} LIMIT {SKIPPED_AT_ONCE}", (low, high)):
                held = self.vectors.collections_of([key for _, _, key in rows])
                lacking = [at for at, scope, key in rows if feed.collection(scope) not in held.get(key, ())]
                if len(lacking) == SKIPPED_AT_ONCE:
                    return
                top = high if index else rows[0][0]  # the first span is open to future writes
                high = rows[-1][0] - 1
                for above, below in pairwise([top + 1, *lacking, high]):
                    if above - below > 1 and held:
                        self.vectors.mark_seen(feed.bookmark, below + 1, above - 1)

    def _pending(self, feeds: Iterable[Feed]) -> int:
        return sum(count_pending(self.workspace.db, self.vectors, feed) for feed in feeds)


@contextmanager
def optional_embedder(workspace: Workspace, *, download: bool = True) -> Iterator[Embedder | None]:
    """The embedder, or None and a warning if the model cannot be had."""
    try:
        file = find_model(workspace, download=download or model_choice.is_endpoint(workspace.model))
        embedder = Embedder(workspace, file, hasty=True) if file else None
    except (ModelError, StorageError) as error:
        _warn_of_words(workspace, error)
        embedder = None
    if embedder is None:
        yield None
    else:
        with closing(embedder):
            yield embedder


def _warn_of_words(workspace: Workspace, error: MemError) -> None:
    workspace.warn(f"{error.message}; going by words alone. {error.hint}")


def _within(passages: list[Passage], characters: int, at_least_one: bool) -> list[Passage]:
    for index, passage in enumerate(passages):
        characters -= len(passage.text)
        if characters < 0:
            return passages[: max(index, int(at_least_one))]
    return passages


def _load_hosted(workspace: Workspace, file: ModelFile, hasty: bool) -> Model:
    from memlib.embed.calibration import calibrate
    from memlib.embed.endpoint import HASTY, PATIENT
    from memlib.embed.hosted import HostedModel
    from memlib.store.redactions import Redactor

    model = HostedModel(file, Redactor(workspace.db), workspace.env)
    model.patience = HASTY if hasty else PATIENT
    model.hold_to(calibrate(model, workspace.paths))
    return model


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
