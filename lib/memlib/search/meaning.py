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
    """The cosine of one query with each row of a corpus. A row with several vectors scores as its best."""

    def __init__(self, corpus: Corpus, embedder: Embedder, vector: Floats) -> None:
        self._corpus = corpus
        self._keys, self._cosines = embedder.vectors.similarities(corpus.collections, vector)

    def nearest(self, limit: int) -> dict[int, float]:
        """The cache also holds vectors of rows that are filtered out or gone, so this digs until it has enough."""
        found: dict[int, float] = {}
        start, end = 0, limit
        while len(found) < limit and start < len(self._keys):
            end = min(end, len(self._keys))
            best = np.argpartition(-self._cosines, end - 1)[:end]
            cosines = self._by_key(best)
            pairs = [
                pair
                for column in self._corpus.key_columns
                for pair in self._corpus.look_up(f"n, {column}", column, list(cosines))
            ]
            found = _best_of(pairs, cosines)
            start, end = end, end * _DIG_FACTOR
        return dict(sorted(found.items(), key=lambda item: -item[1])[:limit])

    def of(self, rows: Iterable[int]) -> dict[int, float]:
        """The cosines of those rows that have a vector."""
        held = self._corpus.look_up(", ".join(["n", *self._corpus.key_columns]), "n", list(rows))
        pairs = [(row, key) for row, *keys in held for key in keys if key is not None]
        if not pairs:
            return {}
        # Keys are hashes, so their last bits rule out nearly all the others, many times faster than a search.
        wanted = np.zeros(_LAST_BITS + 1, np.bool_)
        wanted[np.array([key for _, key in pairs], np.int64) & _LAST_BITS] = True
        cosines = self._by_key(np.flatnonzero(wanted[self._keys & _LAST_BITS]))
        return _best_of(pairs, cosines)

    def _by_key(self, indexes: np.typing.NDArray[np.intp]) -> dict[int, float]:
        ascending = indexes[np.argsort(self._cosines[indexes])]  # so that a key's best chunk comes last
        return dict(zip(self._keys[ascending].tolist(), self._cosines[ascending].tolist(), strict=True))


def _best_of(rows_and_keys: list[tuple[int, int]], cosines: dict[int, float]) -> dict[int, float]:
    ascending = sorted((cosines[key], row) for row, key in rows_and_keys if key in cosines)
    return {row: cosine for cosine, row in ascending}
