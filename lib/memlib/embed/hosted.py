"""A model that runs behind an endpoint."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from memlib.base.errors import ModelError
from memlib.base.paths import Environment
from memlib.embed.catalog import ModelFile
from memlib.embed.endpoint import PATIENT, Endpoint, failure
from memlib.embed.model import Model, prefixes_for, unit
from memlib.embed.unrelated import NOTES, REQUESTS
from memlib.store.redactions import Redactor

if TYPE_CHECKING:
    from memlib.embed.calibration import Calibration
    from memlib.embed.model import Floats

# Text Embeddings Inference takes the fewest in a request, 32, and one of them is the known text.
BATCH_TEXTS = 31
CHUNK_CHARACTERS = 1_000
OVERLAP_CHARACTERS = 120
SAME_MODEL_COSINE = 0.98  # services do not repeat a vector exactly


class HostedModel(Model):
    def __init__(self, file: ModelFile, redactor: Redactor, env: Environment) -> None:
        self.endpoint = Endpoint.read(file.path)
        self.endpoint.check()
        self.file, self.fingerprint = file, file.fingerprint()
        self._redactor, self._env = redactor, env
        self.dimensions = 0  # until it is calibrated
        self.patience = PATIENT
        self._prefixes = prefixes_for(self.endpoint.name)
        self._calibration: Calibration | None = None

    def hold_to(self, calibration: Calibration) -> None:
        self._calibration, self.dimensions = calibration, calibration.notes.shape[1]

    def _start(self, text: str) -> str:
        return self._chunks(text[: 10 * CHUNK_CHARACTERS])[0]

    def _chunks(self, text: str) -> list[str]:
        text = self._redactor.redact(text)[0].strip() or "-"  # OpenAI refuses an empty text
        starts = range(0, max(len(text) - OVERLAP_CHARACTERS, 1), CHUNK_CHARACTERS - OVERLAP_CHARACTERS)
        return [text[start : start + CHUNK_CHARACTERS] for start in starts]

    def _embed(self, chunks: list[str], *, queries: bool) -> Floats:
        batches = [
            self._checked(chunks[start : start + BATCH_TEXTS], queries)
            for start in range(0, len(chunks), BATCH_TEXTS)
        ]
        return np.concatenate(batches) if batches else np.empty((0, self.dimensions), np.float32)

    def _checked(self, texts: list[str], queries: bool) -> Floats:
        """A known text goes along, since a server can put another model behind the same name."""
        if not self._calibration:
            return self._request(texts, queries)
        known = (self._calibration.requests if queries else self._calibration.notes)[0]
        vectors = self._request([(REQUESTS if queries else NOTES)[0], *texts], queries)
        if vectors[0].shape != known.shape or vectors[0] @ known < SAME_MODEL_COSINE:
            raise ModelError(
                f"{self.endpoint.url} now serves another model as {self.endpoint.name}",
                "Run `mem prefetch` to embed all text again.",
                code="model_changed",
            )
        return vectors[1:]

    def _request(self, texts: list[str], queries: bool) -> Floats:
        prefix = self._prefixes[0 if queries else 1]
        request: dict[str, object] = {"input": [prefix + text for text in texts]}
        if self.endpoint.name.lower().startswith("voyage"):  # others may refuse a field they do not know
            request["input_type"] = "query" if queries else "document"
        try:
            items = self.endpoint.post(request, self.patience, self._env)["data"]
            # Google's endpoint leaves out an index of 0, and some servers leave out all.
            by_index = {item.get("index", place): item["embedding"] for place, item in enumerate(items)}
            vectors = np.array([by_index[index] for index in range(len(texts))], np.float32)
            if vectors.ndim == 2 and np.isfinite(vectors).all() and vectors.any(axis=1).all():
                return unit(vectors)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            pass
        raise failure(
            f"{self.endpoint.url} did not answer with a vector for each text",
            "Check that it is OpenAI-compatible; such a URL usually ends in /v1.",
        )
