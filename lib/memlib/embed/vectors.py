"""One model's vectors for one database, in the cache folder.

Vectors are kept as 8-bit numbers in packs of several hundred, and grouped into collections (one for
each source and scope), so that a search reads only what it needs, in long runs.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from memlib.base import files
from memlib.base.errors import StorageError
from memlib.store.connection import Connection, as_list, sidecars
from memlib.store.workspace import Workspace

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from memlib.embed.model import Floats

    Keys = NDArray[np.int64]

PACK_ROWS = 512
_FORMAT = 1  # part of the file's name: a cache is rebuilt, never migrated
_SCHEMA = """
CREATE TABLE IF NOT EXISTS packs (
    id INTEGER PRIMARY KEY, collection TEXT NOT NULL, keys BLOB NOT NULL, scales BLOB NOT NULL, data BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS packs_by_collection ON packs (collection);
CREATE TABLE IF NOT EXISTS entries (
    key INTEGER, collection TEXT, pack INTEGER NOT NULL, PRIMARY KEY (key, collection)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS seen (feed TEXT, low INTEGER, high INTEGER, PRIMARY KEY (feed, low)) WITHOUT ROWID;
PRAGMA user_version = 1;
"""


def _prefix(workspace: Workspace) -> str:
    return os.path.join(workspace.paths.cache, "vectors", workspace.db.store_id + "-")


def vector_files(workspace: Workspace) -> list[str]:
    """This database's vector files: one for each model that it has been used with."""
    prefix = _prefix(workspace)
    return [
        path
        for path in files.listing(os.path.dirname(prefix))
        if path.startswith(prefix) and path.endswith(".db")
    ]


def delete_vector_files(workspace: Workspace) -> None:
    for path in vector_files(workspace):
        files.remove(path, *sidecars(path))


def delete_vectors_of_model(cache: str, fingerprint: str) -> None:
    """For every database that shares the cache."""
    for path in files.listing(os.path.join(cache, "vectors")):
        if path.endswith(f"-{fingerprint}.v{_FORMAT}.db"):
            files.remove(path, *sidecars(path))


def erase_vectors(workspace: Workspace, keys: Collection[int]) -> None:
    """Leave no trace of these texts' vectors, under any model."""
    for path in vector_files(workspace):
        with closing(VectorStore(path)) as store:
            if store.ready:
                store.remove(keys)
                store.scrub()


def keys_in_collections(workspace: Workspace, prefix: str) -> set[int]:
    """Of the collections whose names start so, under any model."""
    keys: set[int] = set()
    for path in vector_files(workspace):
        with closing(VectorStore(path)) as store:
            if store.ready:
                keys.update(store.column("SELECT key FROM entries WHERE instr(collection, ?) = 1", (prefix,)))
    return keys


class VectorStore(Connection):
    cure_for_damage = "It is only a cache: run `mem reindex`."

    @classmethod
    def of(cls, workspace: Workspace, fingerprint: str) -> VectorStore:
        store = cls(f"{_prefix(workspace)}{fingerprint}.v{_FORMAT}.db")
        try:
            _ = store.ready
        except StorageError as error:
            if error.code != "damaged":
                raise
            store.close()
            files.remove(store.path, *sidecars(store.path))
        return store

    @property
    def ready(self) -> bool:
        return os.path.exists(self.path) and bool(self.value("PRAGMA user_version"))

    def create(self) -> None:
        if not self.ready:
            self.create_file()
            self.run("PRAGMA page_size = 16384")
            self.use_wal()
            with self.write():
                self.run(_SCHEMA)

    def _prepare(self) -> None:
        self.run("PRAGMA synchronous = NORMAL")  # what a power cut loses is embedded again

    def similarities(self, collections: Sequence[str], query: Floats) -> tuple[Keys, Floats]:
        """Each vector's key and its cosine with `query`. A long text's key comes once for each chunk."""
        import numpy as np

        keys, cosines = [np.empty(0, np.int64)], [np.empty(0, np.float32)]
        for collection in collections if self.ready else ():
            for pack in self.stream(
                "SELECT keys, scales, data FROM packs WHERE collection = ?", (collection,)
            ):
                pack_keys, scales, data = _unpack(pack)
                keys.append(pack_keys)
                cosines.append(data.astype(np.float32) @ query * scales)
        return np.concatenate(keys), np.concatenate(cosines)

    def has(self, collection: str) -> bool:
        return self.ready and bool(
            self.value("SELECT 1 FROM packs WHERE collection = ? LIMIT 1", (collection,))
        )

    def collections_of(self, keys: Collection[int]) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        sql = "SELECT key, collection FROM entries WHERE key IN (SELECT value FROM json_each(?))"
        for key, collection in self.rows(sql, (as_list(keys),)) if self.ready else ():
            found.setdefault(key, []).append(collection)
        return found

    def get(self, keys: Collection[int]) -> dict[int, Floats]:
        """The vectors of each key's chunks."""
        sql = "SELECT min(pack), key FROM entries WHERE key IN (SELECT value FROM json_each(?)) GROUP BY key ORDER BY 1"
        found, current = {}, None
        for pack, key in self.rows(sql, (as_list(keys),)) if self.ready else ():
            if pack != current:
                current, (pack_keys, scales, data) = pack, self._pack(pack)
            chunks = pack_keys == key
            found[key] = data[chunks] * scales[chunks, None]
        return found

    def add(self, collection: str, vectors: dict[int, Floats]) -> None:
        """Store the vectors of each key's chunks, unless the collection has that key."""
        import numpy as np

        with self.write():
            present = self.collections_of(vectors)
            fresh = {key: chunks for key, chunks in vectors.items() if collection not in present.get(key, ())}
            if not fresh:
                return
            rows = np.concatenate(list(fresh.values()))
            scales = (np.maximum(np.abs(rows).max(axis=1), 1e-9) / 127).astype(np.float32)
            keys = np.repeat(np.array(list(fresh), np.int64), [len(chunks) for chunks in fresh.values()])
            added = [
                keys.tobytes(),
                scales.tobytes(),
                np.rint(rows / scales[:, None]).astype(np.int8).tobytes(),
            ]
            last = self.rows(
                "SELECT id, keys, scales, data FROM packs"
                " WHERE id = (SELECT max(id) FROM packs WHERE collection = ?) AND length(keys) < ?",
                (collection, PACK_ROWS * keys.itemsize),
            )
            pack, *kept = last[0] if last else (None, b"", b"", b"")
            pack = self.value(
                "REPLACE INTO packs VALUES (?, ?, ?, ?, ?) RETURNING id",
                (pack, collection, *(old + new for old, new in zip(kept, added, strict=True))),
            )
            self.run_many("INSERT INTO entries VALUES (?, ?, ?)", ((key, collection, pack) for key in fresh))

    def remove(self, keys: Collection[int]) -> None:
        import numpy as np

        with self.write():
            sql = "DELETE FROM entries WHERE key IN (SELECT value FROM json_each(?)) RETURNING pack"
            for pack in set(self.column(sql, (as_list(keys),))):
                columns = self._pack(pack)
                kept = ~np.isin(columns[0], list(keys))
                blobs = [column[kept].tobytes() for column in columns]
                self.run("UPDATE packs SET keys = ?, scales = ?, data = ? WHERE id = ?", (*blobs, pack))
            self.run("DELETE FROM packs WHERE length(keys) = 0")

    def _pack(self, pack: int) -> tuple[Keys, Floats, NDArray[np.int8]]:
        return _unpack(self.rows("SELECT keys, scales, data FROM packs WHERE id = ?", (pack,))[0])

    def unseen(self, feed: str) -> list[tuple[int, int]]:
        """The spans of a feed's sequence numbers that have not been embedded, newest first."""
        spans, ceiling = [], 1 << 62
        sql = "SELECT low, high FROM seen WHERE feed = ? ORDER BY low DESC"
        for low, high in [*(self.rows(sql, (feed,)) if self.ready else ()), (0, 0)]:
            if high < ceiling:
                spans.append((high + 1, ceiling))
            ceiling = low - 1
        return spans

    def mark_seen(self, feed: str, low: int, high: int) -> None:
        with self.write():
            touching = self.rows(
                "DELETE FROM seen WHERE feed = ? AND low <= ? AND high >= ? RETURNING low, high",
                (feed, high + 1, low - 1),
            )
            lows, highs = zip((low, high), *touching, strict=True)
            self.run("INSERT INTO seen VALUES (?, ?, ?)", (feed, min(lows), max(highs)))


def _unpack(pack: Sequence[bytes]) -> tuple[Keys, Floats, NDArray[np.int8]]:
    import numpy as np

    keys = np.frombuffer(pack[0], np.int64)
    return keys, np.frombuffer(pack[1], np.float32), np.frombuffer(pack[2], np.int8).reshape(len(keys), -1)
