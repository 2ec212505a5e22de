"""A real BERT model of one layer with random weights, for tests of model files rather than of meaning."""

import json
import string

import numpy as np
from safetensors.numpy import save_file


def write_tiny_bert(folder, width=64):
    folder.mkdir(parents=True)
    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    inner, random = 32, np.random.default_rng(width)
    shapes = {
        "embeddings.word_embeddings.weight": (len(pieces), width),
        "embeddings.position_embeddings.weight": (128, width),
        "embeddings.token_type_embeddings.weight": (2, width),
    }
    layer = "encoder.layer.0."
    linear = {
        f"attention.{name}": (width, width)
        for name in ("self.query", "self.key", "self.value", "output.dense")
    }
    for name, shape in (
        linear | {"intermediate.dense": (inner, width), "output.dense": (width, inner)}
    ).items():
        shapes |= {f"{layer}{name}.weight": shape, f"{layer}{name}.bias": shape[:1]}
    for name in ("embeddings.", layer + "attention.output.", layer + "output."):
        shapes |= {f"{name}LayerNorm.weight": (width,), f"{name}LayerNorm.bias": (width,)}
    tensors = {name: random.normal(0, 0.1, shape).astype(np.float32) for name, shape in shapes.items()}
    save_file(tensors, folder / "model.safetensors")
    config = {
        "model_type": "bert",
        "hidden_size": width,
        "intermediate_size": inner,
        "num_hidden_layers": 1,
        "num_attention_heads": width // 32,
        "max_position_embeddings": 128,
        "vocab_size": len(pieces),
    }
    (folder / "config.json").write_text(json.dumps(config))
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    (folder / "tokenizer.json").write_text(json.dumps({"model": {"type": "WordPiece", "vocab": vocabulary}}))
    return folder


def write_tiny_gguf(path, width=64):
    from memlib.embed.convert import convert

    convert(str(write_tiny_bert(path.with_suffix(""), width)), path.stem, str(path))
    return path
