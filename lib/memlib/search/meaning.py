"""Finding rows by meaning."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from memlib.search.corpus import Corpus

if TYPE_CHECKING:
    from memlib.embed.embedder import Embedder
    from memlib.embed.model import Floats

_DIG_FACTOR = 8  # each round partitions every vector, so the rounds must be few
_LAST_BITS = (1 << 20) - 1


class Meaning:
    """The cosine of one query with each row of a corpus. A long text scores as its best chunk."""

    def __init__(self, corpus: Corpus, embedder: Embedder, vector: Floats) -> None:
        self._corpus, self._columns = corpus, f"n, {corpus.key_column}"
        self._keys, self._cosines = embedder.vectors.similarities(corpus.collections, vector)

    def nearest(self, limit: int) -> dict[int, float]:
        """The cache also holds vectors of rows that are filtered out or gone, so this digs until it has enough."""
        found: dict[int, float] = {}
        start, end = 0, limit
        while len(found) < limit and start < len(self._keys):
            end = min(end, len(self._keys))
            best = np.argpartition(-self._cosines, end - 1)[:end]
            cosines = self._by_key(best)
            for row, key in self._corpus.look_up(self._columns, self._corpus.key_column, list(cosines)):
                found[row] = cosines[key]
            start, end = end, end * _DIG_FACTOR
        return dict(sorted(found.items(), key=lambda item: -item[1])[:limit])

    def of(self, rows: Iterable[int]) -> dict[int, float]:
        """The cosines of those rows that have a vector."""
        keys = {
            row: key for row, key in self._corpus.look_up(self._columns, "n", list(rows)) if key is not None
        }
        if not keys:
            return {}
        # Keys are hashes, so their last bits rule out nearly all the others, many times faster than a search.
        wanted = np.zeros(_LAST_BITS + 1, np.bool_)
        wanted[np.array(list(keys.values()), np.int64) & _LAST_BITS] = True
        cosines = self._by_key(np.flatnonzero(wanted[self._keys & _LAST_BITS]))
        return {row: cosines[key] for row, key in keys.items() if key in cosines}

    def _by_key(self, indexes: np.typing.NDArray[np.intp]) -> dict[int, float]:
        ascending = indexes[np.argsort(self._cosines[indexes])]  # so that a key's best chunk comes last
        return dict(zip(self._keys[ascending].tolist(), self._cosines[ascending].tolist(), strict=True))
