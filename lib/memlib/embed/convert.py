"""Converting a BERT-family model from Hugging Face's layout to GGUF."""

from __future__ import annotations

import json
import os
from typing import Any

import gguf
import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from memlib.base.errors import ModelError
from memlib.embed.catalog import SECOND_SEGMENT_KEY

REQUIRED_FILES = ("config.json", "tokenizer.json", "model.safetensors")
POOLING_FILE = "1_Pooling/config.json"
_UNUSED_TENSORS = ("embeddings.position_ids", "pooler.", "cls.", "classifier.")
_FULL_PRECISION_TENSORS = ("position_embd", "token_types")  # llama.cpp adds these unconverted
_WORDS = "embeddings.word_embeddings.weight"
_HINT = "mem converts BERT models with a WordPiece vocabulary. For any other, use a ready GGUF file."


def _read_json(folder: str, name: str) -> Any:
    with open(os.path.join(folder, name), encoding="utf-8") as file:
        return json.load(file)


def check_convertible(folder: str, name: str) -> None:
    """Needs only the small files, so that no weights are fetched in vain."""
    try:
        architecture = _read_json(folder, "config.json").get("model_type")
        vocabulary = _read_json(folder, "tokenizer.json")["model"].get("type", "WordPiece")
    except (OSError, ValueError, KeyError) as error:
        raise ModelError(f"cannot convert {name}: {error}", _HINT) from error
    if (architecture, vocabulary) != ("bert", "WordPiece"):
        raise ModelError(
            f"cannot convert {name}: it is a {architecture} model with a {vocabulary} vocabulary", _HINT
        )


def convert(folder: str, name: str, target: str) -> None:
    check_convertible(folder, name)
    writer = gguf.GGUFWriter(target, "bert")
    writer.add_name(name)
    try:
        config = _read_json(folder, "config.json")
        vocabulary = _read_json(folder, "tokenizer.json")["model"]["vocab"]
        stored = load_file(os.path.join(folder, "model.safetensors"))
        tensors = {_usual_name(original): tensor for original, tensor in stored.items()}
        is_reranker = "BertForSequenceClassification" in config.get("architectures", ())
        _describe(writer, config, gguf.PoolingType.RANK if is_reranker else _pooling(folder))
        if is_reranker:
            _add_ranking_head(writer, tensors)
        _add_vocabulary(writer, vocabulary, len(tensors[_WORDS]))
        _add_tensors(writer, tensors, config["num_hidden_layers"])
    except (OSError, KeyError, TypeError, ValueError, SafetensorError) as error:
        raise ModelError(f"cannot convert {name}: {type(error).__name__}: {error}", _HINT) from error
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe(writer: gguf.GGUFWriter, config: Any, pooling: gguf.PoolingType) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config.get("layer_norm_eps", 1e-12))
    writer.add_causal_attention(False)
    writer.add_token_type_count(config.get("type_vocab_size", 2))
    writer.add_pooling_type(pooling)


def _pooling(folder: str) -> gguf.PoolingType:
    pooling = _read_json(folder, POOLING_FILE) if os.path.exists(os.path.join(folder, POOLING_FILE)) else {}
    on_cls = pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
    return gguf.PoolingType.CLS if on_cls else gguf.PoolingType.MEAN


def _usual_name(name: str) -> str:
    return name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")


def _add_ranking_head(writer: gguf.GGUFWriter, tensors: dict[str, Any]) -> None:
    for source, name in (("pooler.dense", "cls"), ("classifier", "cls.output")):
        for part in ("weight", "bias"):
            writer.add_tensor(f"{name}.{part}", tensors[f"{source}.{part}"].astype(np.float32))
    # llama.cpp puts every token in BERT's first segment, but the text must be in the second.
    # So the vocabulary gets a second half, with the difference between the segments added in.
    words, segments = tensors[_WORDS], tensors["embeddings.token_type_embeddings.weight"]
    tensors[_WORDS] = np.concatenate([words, words + (segments[1] - segments[0])])
    writer.add_string(SECOND_SEGMENT_KEY, str(len(words)))


def _add_vocabulary(writer: gguf.GGUFWriter, ids: dict[str, int], size: int) -> None:
    by_id = {number: piece for piece, number in ids.items()}
    pieces = [by_id.get(number, f"[PAD{number}]") for number in range(size)]
    special = [piece.startswith("[") and piece.endswith("]") for piece in pieces]
    # llama.cpp marks the start of a word, where WordPiece marks a continuation.
    spelt = [
        piece if is_special else piece[2:] if piece.startswith("##") else "\u2581" + piece
        for piece, is_special in zip(pieces, special, strict=True)
    ]
    writer.add_tokenizer_model("bert")
    writer.add_token_list(spelt)
    writer.add_token_types([gguf.TokenType.CONTROL if flag else gguf.TokenType.NORMAL for flag in special])
    writer.add_bos_token_id(ids["[CLS]"])
    writer.add_sep_token_id(ids["[SEP]"])
    writer.add_eos_token_id(ids["[SEP]"])
    writer.add_unk_token_id(ids["[UNK]"])
    writer.add_pad_token_id(ids["[PAD]"])
    writer.add_mask_token_id(ids.get("[MASK]", ids["[UNK]"]))  # llama.cpp assumes 103 otherwise


def _add_tensors(writer: gguf.GGUFWriter, tensors: dict[str, Any], layers: int) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, layers)
    for source, tensor in sorted(tensors.items()):
        if source.startswith(_UNUSED_TENSORS):
            continue
        name = names.get_name(source, try_suffixes=(".weight", ".bias"))
        if name is None:
            raise KeyError(source)
        # 16-bit weights ran faster than 8-bit ones when measured, and are closer to the original.
        halved = tensor.ndim == 2 and not name.startswith(_FULL_PRECISION_TENSORS)
        writer.add_tensor(name, tensor.astype(np.float16 if halved else np.float32))
