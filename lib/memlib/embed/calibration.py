"""What unrelated text scores under a model, so that a similarity means the same under any of them."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from memlib.base import files
from memlib.base.errors import StorageError
from memlib.base.paths import Paths

if TYPE_CHECKING:
    from memlib.embed.model import Floats, Model

VERSION = 1
NOTE_COUNT = 72
REQUEST_COUNT = 32


class Calibration:
    def __init__(self, vectors: Floats) -> None:
        self.notes, self.requests = vectors[:NOTE_COUNT], vectors[NOTE_COUNT:]
        unrelated = self.requests @ self.notes.T
        self.mean = float(unrelated.mean())
        self.spread = max(float(unrelated.std()), 1e-4)
        # Some texts are close to everything. This is by how much, and the spread that is left without that.
        self.note_bias = unrelated.mean(axis=0) - self.mean
        residue = unrelated - unrelated.mean(axis=0) - unrelated.mean(axis=1, keepdims=True)
        self.pair_spread = max(float(residue.std()), 1e-4)

    def surprise(self, cosine: float) -> float:
        """How many standard deviations `cosine` lies above that of unrelated texts."""
        return (cosine - self.mean) / self.spread


def _places(fingerprint: str, paths: Paths) -> list[str]:
    """The first may be read-only."""
    name = f"{fingerprint}.v{VERSION}.calibration"
    return [os.path.join(folder, name) for folder in (paths.models, paths.cache)]


def stored_calibration(model: Model, paths: Paths) -> Calibration | None:
    for path in _places(model.fingerprint, paths):
        with suppress(OSError, ValueError):
            return Calibration(
                np.fromfile(path, np.float32).reshape(NOTE_COUNT + REQUEST_COUNT, model.dimensions or -1)
            )
    return None


def forget_calibration(fingerprint: str, paths: Paths) -> None:
    files.remove(*filter(os.path.exists, _places(fingerprint, paths)))


def calibrate(model: Model, paths: Paths) -> Calibration:
    """The stored calibration, or else a new one, which takes a second or two."""
    if calibration := stored_calibration(model, paths):
        return calibration
    from memlib.embed.unrelated import NOTES, REQUESTS

    vectors = np.concatenate([model.embed_passages(NOTES)[1], model.embed_queries(REQUESTS)])
    for path in _places(model.fingerprint, paths):
        with suppress(StorageError):
            files.write_atomically(path, vectors.tobytes(), 0o644)
            break
    return Calibration(vectors)
