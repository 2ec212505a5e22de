"""A cross-encoder, which reads a query and a text together. It is slower than vectors, and judges better."""

from __future__ import annotations

import array
import os
from collections.abc import Sequence
from functools import lru_cache

from memlib.embed import catalog
from memlib.embed.llama import Encoder
from memlib.store.workspace import Workspace

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
QUERY_TOKENS = 64
PAIR_TOKENS = 192
_CHARACTERS_PER_TOKEN = 12


class Reranker:
    def __init__(self, path: str) -> None:
        self._encoder = Encoder(path)
        self._offset = int(self._encoder.metadata(catalog.SECOND_SEGMENT_KEY) or 0)

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """The log odds that each text answers the query."""
        encoder = self._encoder
        start, *asked, end = encoder.tokenize(query[: QUERY_TOKENS * _CHARACTERS_PER_TOKEN], marked=True)
        first = [start, *asked[:QUERY_TOKENS], end]
        room = PAIR_TOKENS - len(first) - 1
        seconds = [[*encoder.tokenize(text[: room * _CHARACTERS_PER_TOKEN])[:room], end] for text in texts]
        pairs = [first + [token + self._offset for token in second] for second in seconds]
        return array.array("f", encoder.encode(pairs, width=1)).tolist()


def load_reranker(workspace: Workspace) -> Reranker:
    """It is downloaded and converted on first need."""
    if not (file := catalog.find_cached(RERANKER, workspace.paths)):
        from memlib.embed.fetch import fetch_unless_failed_lately

        file = fetch_unless_failed_lately(RERANKER, workspace.paths, workspace.warn)
    return _load(file.path, os.stat(file.path).st_mtime_ns)


@lru_cache(maxsize=1)
def _load(path: str, _modified: int) -> Reranker:
    return Reranker(path)
