"""Indexing on request and in the background, and looking after the indexes of all worktrees."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import closing, suppress

from memlib.base import files
from memlib.base.errors import MemError, StorageError
from memlib.base.record import Json, Record
from memlib.code.depths import Reading, readings
from memlib.code.facts import GUESS
from memlib.code.index import places
from memlib.code.index.tables import IndexDatabase
from memlib.store.workspace import Workspace


class Indexed(Record):
    root: str
    files: int
    symbols: int
    edges: int  # less the guesses
    languages: dict[str, int]  # how many files of each
    readings: list[Reading]  # how deeply each is read, with those that `languages` counts as text
    skipped: dict[str, int]  # how many files for each reason
    skipped_files: dict[str, list[str]]
    updated: int  # files that this run found new or changed
    removed: int


def index_now(workspace: Workspace, folder: str | None = None, *, rebuild: bool = False) -> Indexed:
    """A folder in a checkout stands for the whole checkout."""
    from memlib.code.index.build import bring_up_to_date

    if folder:
        workspace = workspace.moved_to(os.path.join(workspace.cwd, os.path.expanduser(folder)))
    root = (
        os.path.realpath(workspace.cwd) if folder and not workspace.checkout else places.index_root(workspace)
    )
    with closing(IndexDatabase(places.index_path(workspace, root))) as db:
        work = bring_up_to_date(workspace, root, rebuild=rebuild)
        _evict_deleted(workspace, but=db.path)
        try:
            return _summary(db, root, *work)
        except StorageError as error:
            if rebuild or error.code != "damaged":
                raise
    return index_now(workspace, root, rebuild=True)


def _summary(db: IndexDatabase, root: str, updated: int, removed: int) -> Indexed:
    skipped: dict[str, list[str]] = {}
    for reason, path in db.rows("SELECT skipped, path FROM listed WHERE skipped IS NOT NULL ORDER BY 1, 2"):
        skipped.setdefault(reason, []).append(path)
    languages = dict(
        db.rows("SELECT coalesce(language, 'text'), count(*) FROM files GROUP BY 1 ORDER BY 2 DESC, 1")
    )
    guesses = db.value(f"SELECT count(*) FROM edges WHERE confidence < {GUESS}")  # which has an index
    return Indexed(
        root=root,
        files=sum(languages.values()),
        symbols=db.value("SELECT count(*) FROM symbols"),
        edges=db.value("SELECT count(*) FROM edges") - guesses,
        languages=languages,
        readings=readings(db),
        skipped={reason: len(paths) for reason, paths in skipped.items()},
        skipped_files=skipped,
        updated=updated,
        removed=removed,
    )


def run_job(workspace: Workspace, settings: Json) -> bool:
    from memlib.code.index.build import bring_up_to_date
    from memlib.code.index.file_list import TooManyFilesError

    root = settings["root"]
    if os.path.isdir(root):
        asker = workspace.moved_to(root).for_job(settings)
        # An index that is there was wanted, whatever its size.
        wanted = os.path.exists(places.index_path(asker, root))
        with suppress(TooManyFilesError):
            if places.index_root(asker) == root:
                bring_up_to_date(
                    asker, root, ceiling=None if wanted else asker.config.number("index.max_files")
                )
    return True


def _root_of(path: str) -> str | None:
    """None if the file is damaged, or its worktree is gone."""
    with closing(IndexDatabase(path)) as db:
        try:
            root, family = db.state("root"), db.state("family")
        except StorageError as error:
            if error.code in ("busy", "disk_full", "read_only"):
                raise
            return None
    return root if root and os.path.exists(os.path.join(root, ".git") if family else root) else None


def evict_indexes(workspace: Workspace) -> None:
    """Delete the indexes of deleted worktrees, and what a killed build left."""
    locks = [name for name in files.listing(places.index_folder(workspace)) if name.endswith(".lock")]
    for path in {*places.index_paths(workspace), *(name.removesuffix(".lock") for name in locks)}:
        _evict(path)


def _evict_deleted(workspace: Workspace, but: str) -> None:
    """Cheap enough for every `mem index`: it takes the lock of no index that is in use."""
    for path in set(places.index_paths(workspace)) - {but}:
        with suppress(StorageError):
            if not _root_of(path):
                _evict(path)


def _evict(path: str) -> None:
    with suppress(StorageError), files.lock(places.lock_path(path), wait=False) as idle:
        if idle:
            places.remove_database(places.scratch_path(path))
            if not os.path.exists(path) or not _root_of(path):
                places.remove_index(path)


def indexes_holding(workspace: Workspace, has_secret: Callable[[str], bool]) -> list[str]:
    """The files of the indexes that have a secret in their code or in a path."""
    holding = []
    for path in places.index_paths(workspace):
        try:
            with closing(IndexDatabase(path)) as db:
                texts = db.stream("SELECT path FROM listed UNION ALL SELECT text FROM chunks")
                if any(has_secret(text) for (text,) in texts):
                    holding.append(path)
        except MemError:  # of another release, or damaged, so nothing can be said of it
            holding.append(path)
    return holding


def clean_indexes(workspace: Workspace, holding: list[str]) -> set[int]:
    """Leave no secret in any index, nor code that was edited away. Returns the keys of the cards that remain."""
    cards: set[int] = set()
    for path in places.index_paths(workspace):
        try:
            if path in holding:
                root = _root_of(path)
                with files.lock(places.lock_path(path)):
                    places.remove_database(path)
                    places.remove_database(places.scratch_path(path))
                if not root:
                    continue
                index_now(workspace, root, rebuild=True)
            with files.lock(places.lock_path(path)), closing(IndexDatabase(path)) as db:
                db.compact_index("chunks_fts")
                db.scrub()
                cards.update(db.column("SELECT text_key FROM chunks WHERE text_key IS NOT NULL"))
        except MemError as error:
            workspace.warn(f"the code index {path} could not be cleaned ({error.message}). Delete it")
    return cards


def rebuild_indexes(workspace: Workspace) -> int:
    """Rebuild every worktree's index, and return how many there are."""
    own = places.index_root(workspace)
    roots = {_root_of(path) for path in places.index_paths(workspace)}
    if os.path.exists(places.index_path(workspace, own)):  # even if it is too damaged to name its root
        roots.add(own)
    evict_indexes(workspace)
    return len([index_now(workspace, root, rebuild=True) for root in sorted(filter(None, roots))])
