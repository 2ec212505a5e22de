"""An embedding model: texts in, unit vectors out."""

from __future__ import annotations

import os
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from memlib.base.errors import ModelError
from memlib.embed.catalog import ModelFile
from memlib.embed.llama import Encoder

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float32]

CHUNK_TOKENS = 256  # small models were trained on passages about this long
CHUNK_OVERLAP = 32
_CHARACTERS_PER_TOKEN = 12  # an upper bound for ordinary text; spares tokenising what a query cannot use
_loading = threading.Lock()

# What each family was trained to find before a query and before a passage.
_PREFIXES = {
    r"bge-(small|base|large)-en|arctic-embed|mxbai-embed": (
        "Represent this sentence for searching relevant passages: ",
        "",
    ),
    r"\be5-": ("query: ", "passage: "),
    r"nomic-embed": ("search_query: ", "search_document: "),
}


def prefixes_for(name: str) -> tuple[str, str]:
    spelt = re.sub(r"[ _]", "-", name.lower())
    return next((pair for family, pair in _PREFIXES.items() if re.search(family, spelt)), ("", ""))


class Model(ABC):
    file: ModelFile
    fingerprint: str
    dimensions: int

    def embed_queries(self, texts: Sequence[str]) -> Floats:
        """A vector for the start of each text."""
        return self._embed([self._start(text) for text in texts], queries=True)

    def embed_passages(self, texts: Sequence[str]) -> tuple[list[int], Floats]:
        """A vector for each chunk of each text, and for each vector the index of its text."""
        owned = [(index, chunk) for index, text in enumerate(texts) for chunk in self._chunks(text)]
        return [index for index, _ in owned], self._embed([chunk for _, chunk in owned], queries=False)

    @abstractmethod
    def _start(self, text: str) -> Any: ...

    @abstractmethod
    def _chunks(self, text: str) -> list[Any]: ...

    @abstractmethod
    def _embed(self, chunks: list[Any], *, queries: bool) -> Floats: ...


class LocalModel(Model):
    def __init__(self, file: ModelFile) -> None:
        self.encoder = encoder = Encoder(file.path)
        if encoder.is_reranker:
            raise ModelError(f"{file.name} is a reranker, not an embedding model", "Choose another.")
        self.file = file
        self.fingerprint = file.fingerprint()
        self.dimensions = encoder.dimensions
        query, passage = prefixes_for(f"{encoder.metadata('general.name')} {os.path.basename(file.path)}")
        self._query_marks, self._passage_marks = self._marks(query), self._marks(passage)

    def _marks(self, prefix: str) -> tuple[list[int], list[int]]:
        """The tokens that go before and after a text."""
        bare, marked = self.encoder.tokenize("a"), self.encoder.tokenize("a", marked=True)
        start = marked.index(bare[0])
        return marked[:start] + self.encoder.tokenize(prefix), marked[start + len(bare) :]

    def _room(self, marks: tuple[list[int], list[int]]) -> int:
        return min(CHUNK_TOKENS, self.encoder.max_tokens) - len(marks[0]) - len(marks[1])

    def _start(self, text: str) -> list[int]:
        (before, after), room = self._query_marks, self._room(self._query_marks)
        return before + self.encoder.tokenize(text[: room * _CHARACTERS_PER_TOKEN])[:room] + after

    def _chunks(self, text: str) -> list[list[int]]:
        (before, after), room = self._passage_marks, self._room(self._passage_marks)
        overlap, tokens = min(CHUNK_OVERLAP, room // 2), self.encoder.tokenize(text)
        starts = range(0, max(len(tokens) - overlap, 1), room - overlap)
        return [before + tokens[start : start + room] + after for start in starts]

    def _embed(self, chunks: list[list[int]], *, queries: bool) -> Floats:
        import numpy as np

        return unit(np.frombuffer(self.encoder.encode(chunks), np.float32).reshape(-1, self.dimensions))


def unit(vectors: Floats) -> Floats:
    import numpy as np

    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-9))
    return scaled


def load_model(file: ModelFile) -> Model:
    """A local model, loaded once in each process unless its file changes."""
    status = os.stat(file.path)
    with _loading:
        return _load(file, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1)
def _load(file: ModelFile, _modified: int, _size: int) -> Model:
    return LocalModel(file)
