"""Large stores for timing.

Texts are drawn word by word from the labelled sets, so a query's words are as common as they can be.
Embedding them all would take most of an hour, so their vectors are random mixtures of real ones.
"""

import random
from contextlib import closing

import numpy as np

from bench.common import OWN_SETS, load
from memlib.embed.embedder import Embedder, find_model
from memlib.embed.model import unit
from memlib.embed.vectors import PACK_ROWS
from support.home import jsonl, workspace_in

NOTES = [memory["text"] for folder in OWN_SETS.values() for memory in load(folder / "memories.jsonl")]
PROMPTS = [
    case["prompt"]
    for folder in OWN_SETS.values()
    for case in load(folder / "prompts.jsonl")
    if case["relevant"]
]
_WORDS = " ".join(NOTES).split()


def filler_texts(count):
    draw = random.Random(count)
    for number in range(count):
        yield " ".join(draw.choices(_WORDS, k=draw.randint(12, 45))) + f" item{number}"


def give_vectors(home, feed):
    draw = np.random.default_rng(0)
    with (
        closing(workspace_in(home.repo)) as workspace,
        closing(Embedder(workspace, find_model(workspace, download=False))) as embedder,
    ):
        real, vectors = embedder.calibration.notes, embedder.vectors
        vectors.create()
        rows = workspace.db.rows(f"SELECT sequence, scope, key FROM ({feed.select})")
        vectors.run("PRAGMA cache_size = -200000")
        with vectors.write():
            for start in range(0, len(rows), PACK_ROWS):
                batch = rows[start : start + PACK_ROWS]
                mixed = unit(real[draw.integers(len(real), size=(len(batch), 3))].sum(axis=1))
                vectors.add(
                    feed.collection(batch[0][1]),
                    {row[2]: each[None] for row, each in zip(batch, mixed, strict=True)},
                )
        vectors.mark_seen(feed.name, 1, max(row[0] for row in rows))


def fill_with_memories(home, count):
    from memlib.memories.table import FEED

    home.mem("import", "-", stdin=jsonl({"text": text} for text in filler_texts(count)))
    give_vectors(home, FEED)
    home.mem("embed")
