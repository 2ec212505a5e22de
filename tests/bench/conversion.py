"""Converted models against the reference implementation. Needs `pip install torch transformers`."""

import tempfile
import time

import torch
from transformers import AutoModel, AutoTokenizer

from bench.common import MODELS, print_table, throwaway_home
from bench.filler import NOTES
from memlib.embed.catalog import place_of
from memlib.embed.model import load_model, prefixes_for
from support.home import MODEL_PATHS

TEXTS = [*NOTES[::4], "Le résumé de la Straße", "部署之前先备份数据库", "getUserById(id) -> C++ 🙂"]


def reference_vectors(name):
    with tempfile.TemporaryDirectory() as cache, torch.no_grad():
        tokenizer = AutoTokenizer.from_pretrained(name, cache_dir=cache, token=False)
        model = AutoModel.from_pretrained(name, cache_dir=cache, token=False)
        tokens = [tokenizer(prefixes_for(name)[1] + text, return_tensors="pt") for text in TEXTS]
        pooled = torch.cat([model(**each).last_hidden_state.mean(dim=1) for each in tokens])
    return torch.nn.functional.normalize(pooled).numpy(), sum(each["input_ids"].numel() for each in tokens)


def compare(name):
    expected, token_count = reference_vectors(name)
    with throwaway_home(name):
        model, start = load_model(place_of(name, MODEL_PATHS)), time.perf_counter()
        cosines = (model.embed_passages(TEXTS)[1] * expected).sum(axis=1)
        return (
            f"{cosines.min():.4f}",
            f"{cosines.mean():.4f}",
            f"{token_count / (time.perf_counter() - start):,.0f}",
        )


if __name__ == "__main__":
    heads = ["Model", "Lowest cosine", "Mean cosine", "Tokens a second"]
    print_table(heads, ([label, *compare(name)] for label, name in MODELS.items()))
