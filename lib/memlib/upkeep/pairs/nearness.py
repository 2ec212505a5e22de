"""Finding the texts that lie close together among thousands, at a cost that does not grow with their likeness."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from memlib.embed.model import unit

if TYPE_CHECKING:
    from memlib.embed.embedder import Embedder
    from memlib.embed.model import Floats

NEIGHBOURS = 3  # of each text, among those before it: enough to join a cluster of any size
BLOCK_ROWS = 256
NEAR = 0.4  # the mean of the cosines of meaning and of words
SKETCH_DIMENSIONS = 128
FINE_DIMENSIONS = 1_024
FINE_UP_TO = 2_000  # texts


def meanings(embedder: Embedder, keys: Sequence[int]) -> Floats:
    """A vector for each text, less what all texts share: under any model, unrelated ones then have a cosine near 0.

    A text that has not been embedded gets zeros.
    """
    centre = embedder.calibration.notes.mean(axis=0)
    stored = embedder.vectors.get(keys)
    rows = np.tile(centre, (len(keys), 1))
    for place, key in enumerate(keys):
        if (chunks := stored.get(key)) is not None:
            rows[place] = chunks[0] if len(chunks) == 1 else unit(chunks.sum(axis=0, keepdims=True))[0]
    return unit(rows - centre)


def near_pairs(texts: Sequence[set[str]], vectors: Floats | None) -> list[tuple[int, int]]:
    """The places of an earlier and a later text, the closest first.

    Words count beside meaning, as some models put a statement far from its negation. Both go into one short
    sketch for each text, whose cosines are estimates.
    """
    dimensions = FINE_DIMENSIONS if len(texts) <= FINE_UP_TO else SKETCH_DIMENSIONS
    hashes = np.array([zlib.crc32(word.encode()) for words in texts for word in words], np.int64)
    owners = np.repeat(np.arange(len(texts)), [len(words) for words in texts])
    sketches = np.zeros((len(texts), dimensions), np.float32)
    np.add.at(sketches, (owners, hashes % dimensions), (hashes >> 31).astype(np.float32) * 2 - 1)
    sketches = unit(sketches)
    if vectors is not None:
        sketches[:, : vectors.shape[1]] += unit(vectors[:, :dimensions])
    found = sorted(_closest(unit(sketches)), key=lambda pair: -pair[2])
    return [(earlier, later) for earlier, later, _ in found]


def _closest(rows: Floats) -> Iterator[tuple[int, int, float]]:
    for start in range(0, len(rows), BLOCK_ROWS):
        block = rows[start : start + BLOCK_ROWS]
        cosines = block @ rows[: start + len(block)].T
        cosines[:, start:] *= np.tri(len(block), k=-1, dtype=np.float32)
        for place in np.flatnonzero(cosines.max(axis=1) >= NEAR).tolist():
            row = cosines[place]
            for _ in range(NEIGHBOURS):
                earlier = int(row.argmax())
                if row[earlier] < NEAR:
                    break
                yield earlier, start + place, float(row[earlier])
                row[earlier] = 0
