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
SKETCH_DIMENSIONS = 128
SKETCH_ERROR = 0.12  # how far below the true cosine a sketch's may fall
EXACT_UP_TO = 2_000  # texts

Near = dict[tuple[int, int], float]  # the cosine, by the places of the earlier and the later text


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


def near_in_meaning(rows: Floats, floor: float) -> Near:
    sketches = rows if len(rows) <= EXACT_UP_TO else unit(rows[:, :SKETCH_DIMENSIONS])
    return {
        (earlier, later): cosine
        for earlier, later, _ in _closest(sketches, floor - SKETCH_ERROR * (sketches is not rows))
        if (cosine := float(rows[earlier] @ rows[later])) >= floor
    }


def near_in_words(texts: Sequence[set[str]], floor: float) -> Near:
    """The cosines are estimates, as several words share a dimension."""
    dimensions = SKETCH_DIMENSIONS * (8 if len(texts) <= EXACT_UP_TO else 1)
    hashes = np.array([zlib.crc32(word.encode()) for words in texts for word in words], np.int64)
    owners = np.repeat(np.arange(len(texts)), [len(words) for words in texts])
    sketches = np.zeros((len(texts), dimensions), np.float32)
    np.add.at(sketches, (owners, hashes % dimensions), (hashes >> 31).astype(np.float32) * 2 - 1)
    return {(earlier, later): cosine for earlier, later, cosine in _closest(unit(sketches), floor)}


def _closest(rows: Floats, floor: float) -> Iterator[tuple[int, int, float]]:
    for start in range(0, len(rows), BLOCK_ROWS):
        block = rows[start : start + BLOCK_ROWS]
        cosines = block @ rows[: start + len(block)].T
        cosines[:, start:] *= np.tri(len(block), k=-1, dtype=np.float32)
        for place in np.flatnonzero(cosines.max(axis=1) >= floor).tolist():
            row = cosines[place]
            for _ in range(NEIGHBOURS):
                earlier = int(row.argmax())
                if row[earlier] < floor:
                    break
                yield earlier, start + place, float(row[earlier])
                row[earlier] = 0
